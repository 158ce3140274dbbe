import time


def best(job):
    """The result, and the least time of up to three runs."""
    times = []
    while len(times) < 3 and sum(times) < 2:
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return result, min(times)
