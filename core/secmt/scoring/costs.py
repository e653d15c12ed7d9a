"""What a system cost: its training, if any, and its translating."""

from secmt.records.runs import JobRecord


def total_seconds(job: JobRecord) -> float:
    return job.seconds + (job.training.seconds if job.training else 0)


def peak_memory(job: JobRecord) -> int:
    return max(job.peak_memory_bytes, job.training.peak_memory_bytes if job.training else 0)


def format_bytes(size: int) -> str:
    return f"{size / 2**30:.1f} GiB" if size >= 2**30 else f"{size / 2**20:.1f} MiB"
