"""What `./dev bench cluster` runs, with examples/cluster and python on its import path.

measure_cluster.py PATH_OF_MEMACTOR
"""

import sys

import failover
import saturation
import throughput
from local_cluster import exit_on_signals

if __name__ == "__main__":
    exit_on_signals()
    print("## cluster\n")
    failover.report(sys.argv[1])
    print()
    failover.report_bystanders(sys.argv[1])
    print()
    throughput.report(sys.argv[1])
    print()
    saturation.report(sys.argv[1])
