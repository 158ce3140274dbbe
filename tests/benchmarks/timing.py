import statistics
import time


def typical(job):
    """The result, and the median time of three runs; of one, if that takes over two seconds."""
    times = []
    while len(times) < 3 and not (times and times[0] > 2):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return result, statistics.median(times)
