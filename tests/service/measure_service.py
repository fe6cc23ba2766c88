"""The figures of docs/service.md: `PYTHONPATH=tests python tests/service/measure_service.py [THREADS]`."""

import json
import statistics
import sys
import threading
import time
from collections import Counter

from service.served import HOPELESS, SMALL, crowd, mixed_bodies, serving

from odl_sdk import Generator

CPU, MEMORY = "process_cpu_seconds_total", "process_resident_memory_bytes"


def throughput(service, generator, request, count):
    bodies = mixed_bodies(request, count)
    requests = list(map(json.loads, bodies))
    wall, cpu = time.perf_counter(), time.process_time()
    expected = generator.generate_batch(requests, errors="return")
    direct = time.perf_counter() - wall, time.process_time() - cpu
    cpu, wall = service.metric(CPU), time.perf_counter()
    answers = crowd(service.port, bodies, 32)
    served = time.perf_counter() - wall, service.metric(CPU) - cpu
    right = sum(
        (status, json.loads(body)["message"]) == (400, str(result))
        if isinstance(result, Exception)
        else json.loads(body) == result.to_dict()
        for (status, body), result in zip(answers, expected, strict=True)
    )
    print(f"  {right:,} of {count:,} answers equal those of generate_batch")
    for clock, alone, over_http in zip(("wall", "CPU"), direct, served, strict=True):
        rates = f"generate_batch {count / alone:,.0f}/s, service {count / over_http:,.0f}/s"
        print(f"  {clock}: {rates}, ratio {alone / over_http:.2f}")


def latencies(service, until):
    seconds = []
    while not until(seconds):
        started = time.perf_counter()
        crowd(service.port, mixed_bodies(SMALL, 8), 8)
        seconds.append(time.perf_counter() - started)
    return f"median {statistics.median(seconds) * 1000:.1f} ms, worst {max(seconds) * 1000:.0f} ms"


def main(threads):
    generator = Generator(threads=threads)
    with serving("--threads", generator.threads) as service:
        for name, request, count in (
            ("5 elements", SMALL, 6000),
            ("a whole magazine page", {"doc_type": "magazine"}, 3000),
            ("a whole newspaper page", {"doc_type": "newspaper"}, 1000),
        ):
            print(name)
            throughput(service, generator, request, count)
        print("8 requests at once:", latencies(service, lambda seconds: len(seconds) == 100))
        slow = HOPELESS | {"elements": [{"width": 10.1, "height": 10.1}] * 82}
        neighbour = threading.Thread(target=crowd, args=(service.port, [json.dumps(slow).encode()], 1))
        started = time.perf_counter()
        neighbour.start()
        beside = latencies(service, lambda seconds: seconds and not neighbour.is_alive())
        print(f"beside a request of {time.perf_counter() - started:.1f} s: {beside}")
    with serving("--threads", generator.threads, "--queue", 64) as service:
        for _ in range(4):
            answers = crowd(service.port, [json.dumps(SMALL).encode()] * 8000, 512)
            statuses = dict(Counter(status for status, _ in answers))
            print(f"512 clients, a queue of 64: {statuses}, {service.metric(MEMORY) / 1e6:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else None)
