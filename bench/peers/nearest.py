"""Exact nearest neighbours by cosine in NumPy, one query at a time. Prints the mean seconds and the rows found.

    python nearest.py VECTORS_FILE QUERIES_FILE WIDTH COUNT
"""
import json
import sys
import time

import numpy as np

width, count = map(int, sys.argv[3:])
vectors, queries = (np.fromfile(file, np.float32).reshape(-1, width) for file in sys.argv[1:3])
vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

seconds, found = [], []
for query in queries:
    started = time.perf_counter()
    scores = vectors @ query
    best = np.argpartition(scores, -count)[-count:]
    found.append(best[np.argsort(-scores[best])].tolist())
    seconds.append(time.perf_counter() - started)
print(json.dumps({"seconds": sum(seconds) / len(seconds), "found": found}))
