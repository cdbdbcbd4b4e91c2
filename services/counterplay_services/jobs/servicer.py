"""The Jobs service."""

import time
from collections.abc import Iterator

from counterplay_api.errors import InvalidInput, WrongState
from counterplay_api.v1 import jobs_pb2
from counterplay_api.v1.results_pb2 import Result
from counterplay_api.v1.stored_pb2 import JobRecord
from counterplay_services.scheduler import Servicer
from counterplay_services.storage.records import ACTIVE
from counterplay_services.work import prepare

_WATCH_SECONDS = 60
_PAGE_SIZE, _MAX_PAGE_SIZE = 100, 1000


class JobsServicer(Servicer):
    def GetJob(self, request: jobs_pb2.GetJobRequest) -> jobs_pb2.Job:
        return self.scheduler.jobs.get(request.id).job

    def ListJobs(self, request: jobs_pb2.ListJobsRequest) -> jobs_pb2.ListJobsResponse:
        token, jobs = request.page_token, self.scheduler.jobs
        if request.page_size < 0 or (token and not (token.isascii() and token.isdigit() and len(token) < 18)):
            raise InvalidInput("give a page size of at least 1, and a page token from the previous page")
        size = min(request.page_size or _PAGE_SIZE, _MAX_PAGE_SIZE)
        entries = jobs.records.page(int(token) if token else None, size + 1)
        page = jobs_pb2.ListJobsResponse(jobs=[jobs.checked(record).job for _, record in entries[:size]])
        for job in page.jobs:
            del job.curve[:-1]
        page.next_page_token = str(entries[size - 1][0]) if len(entries) > size else ""
        return page

    def WatchJob(self, request: jobs_pb2.WatchJobRequest) -> Iterator[jobs_pb2.Job]:
        jobs, seen, revision, sent = self.scheduler.jobs, request.points_seen, -1, 0.0
        deadline = time.monotonic() + _WATCH_SECONDS
        for record in map(jobs.checked, jobs.records.follow(request.id)):
            # Sending each second, changed or not, lets both ends notice when the other gives up.
            if record.revision != revision or time.monotonic() - sent > 0.9:
                job, revision, sent = record.job, record.revision, time.monotonic()
                del job.curve[:seen]
                seen += len(job.curve)
                yield job
            if record.job.state not in ACTIVE or time.monotonic() > deadline:
                return

    def CancelJob(self, request: jobs_pb2.CancelJobRequest) -> jobs_pb2.Job:
        self.scheduler.jobs.stop(request.id, jobs_pb2.JOB_STATE_CANCELLED)
        return self.scheduler.jobs.get(request.id).job

    def _extended_task(self, record: JobRecord, request: jobs_pb2.ResumeJobRequest) -> str:
        """The key of the training task with its budget raised, or nothing if that changes nothing."""
        task, job = self.scheduler.jobs.task(record), record.job
        if job.kind != "train":
            raise InvalidInput(f"job {job.id} is not a training run, so it has no budget to raise")
        before, lifted = task.SerializeToString(), []
        for name in ("members", "steps"):
            if request.HasField(name):
                reached = getattr(job.curve[-1], name) if job.curve else 0
                if getattr(request, name) < reached:
                    raise InvalidInput(
                        f"{name} = {getattr(request, name)}, but the run has reached {reached}"
                    )
                setattr(task.train, name, getattr(request, name))
            elif task.train.oracle == "ppo" and job.state == jobs_pb2.JOB_STATE_SUCCEEDED:
                lifted.append(name)
        if task.SerializeToString() == before:
            return ""
        for name in lifted:  # the other limit, which the finished run may have reached
            task.train.ClearField(name)
        if job.state in ACTIVE:
            raise WrongState(
                f"job {job.id} has not stopped; cancel it, or let it finish, before extending it"
            )
        prepare("train", task.train, self.scheduler.game_store)
        return self.scheduler.jobs.store_task(job.id, task)

    def ResumeJob(self, request: jobs_pb2.ResumeJobRequest) -> jobs_pb2.Job:
        record = self.scheduler.jobs.get(request.id)
        extending = request.HasField("members") or request.HasField("steps")
        self.scheduler.jobs.resume(request.id, self._extended_task(record, request) if extending else "")
        return self.scheduler.jobs.get(request.id).job

    def DeleteJob(self, request: jobs_pb2.DeleteJobRequest) -> jobs_pb2.DeleteJobResponse:
        self.scheduler.jobs.delete(request.id)
        return jobs_pb2.DeleteJobResponse()

    def GetResult(self, request: jobs_pb2.GetResultRequest) -> Iterator[Result]:
        yield self.scheduler.jobs.result(request.id)
