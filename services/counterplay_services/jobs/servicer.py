"""The Jobs service."""

import time
from collections.abc import Iterator

from counterplay_api.errors import InvalidInput
from counterplay_api.states import ACTIVE
from counterplay_api.v1 import jobs_pb2
from counterplay_api.v1.results_pb2 import Result
from counterplay_services.jobs.extension import OPTIONS, extend
from counterplay_services.jobs.manager import JobManager
from counterplay_services.work import Prepare

_WATCH_SECONDS = 60  # then the client asks again, so a watcher who has gone holds no thread for long
_KEEPALIVE_SECONDS = 0.9  # just under the second within which a store repeats a record
_MAX_TOKEN_DIGITS = 17  # a position must fit in 64 bits
_PAGE_SIZE, _MAX_PAGE_SIZE = 100, 1000


class JobsServicer:
    def __init__(self, jobs: JobManager, prepare: Prepare) -> None:
        self._jobs, self._prepare = jobs, prepare

    def GetJob(self, request: jobs_pb2.GetJobRequest) -> jobs_pb2.Job:
        return self._jobs.get(request.id).job

    def ListJobs(self, request: jobs_pb2.ListJobsRequest) -> jobs_pb2.ListJobsResponse:
        token, jobs = request.page_token, self._jobs
        is_position = token.isascii() and token.isdigit() and len(token) <= _MAX_TOKEN_DIGITS
        if request.page_size < 0 or (token and not is_position):
            raise InvalidInput("give a page size of at least 1, and a page token from the previous page")
        size = min(request.page_size or _PAGE_SIZE, _MAX_PAGE_SIZE)
        entries = jobs.records.page(int(token) if token else None, size + 1)
        page = jobs_pb2.ListJobsResponse(jobs=[jobs.checked(record).job for _, record in entries[:size]])
        for job in page.jobs:
            del job.curve[:-1]
        page.next_page_token = str(entries[size - 1][0]) if len(entries) > size else ""
        return page

    def WatchJob(self, request: jobs_pb2.WatchJobRequest) -> Iterator[jobs_pb2.Job]:
        jobs, seen, revision, sent = self._jobs, request.points_seen, -1, 0.0
        deadline = time.monotonic() + _WATCH_SECONDS
        for record in map(jobs.checked, jobs.records.follow(request.id)):
            # Sending each second, changed or not, lets both ends notice when the other gives up.
            if record.revision != revision or time.monotonic() - sent > _KEEPALIVE_SECONDS:
                job, revision, sent = record.job, record.revision, time.monotonic()
                del job.curve[:seen]
                seen += len(job.curve)
                yield job
            if record.job.state not in ACTIVE or time.monotonic() > deadline:
                return

    def CancelJob(self, request: jobs_pb2.CancelJobRequest) -> jobs_pb2.Job:
        self._jobs.stop(request.id, jobs_pb2.JOB_STATE_CANCELLED)
        return self._jobs.get(request.id).job

    def ResumeJob(self, request: jobs_pb2.ResumeJobRequest) -> jobs_pb2.Job:
        if changes := {name: getattr(request, name) for name in OPTIONS if request.HasField(name)}:
            extend(self._jobs, request.id, changes, self._prepare)
        else:
            self._jobs.resume(request.id)
        return self._jobs.get(request.id).job

    def DeleteJob(self, request: jobs_pb2.DeleteJobRequest) -> jobs_pb2.DeleteJobResponse:
        self._jobs.delete(request.id)
        return jobs_pb2.DeleteJobResponse()

    def GetResult(self, request: jobs_pb2.GetResultRequest) -> Iterator[Result]:
        yield self._jobs.result(request.id)
