"""The worker process: huey's consumer, and a sweep for what the queue has forgotten."""

from django.utils import timezone

from studies.jobs.control import recover_stale, wake_on_commit
from studies.jobs.heartbeat import beating
from studies.jobs.queue import huey
from studies.models import Job, Worker


def sweep(worker: Worker) -> None:
    worker.heartbeat = timezone.now()
    worker.save()
    recover_stale()
    if not huey().pending_count():
        wake_on_commit(Job.objects.filter(state=Job.State.QUEUED).order_by("pk"))


def work() -> None:
    """Run jobs until the process is told to stop. A job left half done resumes elsewhere."""
    Worker.objects.exclude(pk__in=Worker.objects.alive()).delete()
    worker = Worker()
    sweep(worker)
    consumer = huey().create_consumer(periodic=False, max_delay=0.5, shutdown_timeout=1)
    try:
        with beating(lambda: sweep(worker)):
            consumer.run()
    finally:
        worker.delete()
