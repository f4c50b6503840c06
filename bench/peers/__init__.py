"""The side-by-side benchmarks. docs/benchmarks.md describes each one."""
