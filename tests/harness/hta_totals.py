"""hta_totals.py FOLDER: prints, as JSON, what Holistic Trace Analysis makes of a job's traces.

It runs in the venv that has that package.
"""

import json
import sys

from hta.trace_analysis import TraceAnalysis

analysis = TraceAnalysis(trace_dir=sys.argv[1])
_, kernels = analysis.get_gpu_kernel_breakdown(
    visualize=False, duration_ratio=1, num_kernels=1000, include_memory_kernels=True
)
tables = {"kernels": kernels, "temporal": analysis.get_temporal_breakdown(visualize=False)}
print(json.dumps({name: json.loads(table.to_json(orient="records")) for name, table in tables.items()}))
