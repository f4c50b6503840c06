"""One module for each agent framework. Importing this package imports none of them."""
