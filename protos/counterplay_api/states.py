"""The states of a job."""

from counterplay_api.v1 import jobs_pb2

ACTIVE = (jobs_pb2.JOB_STATE_WAITING, jobs_pb2.JOB_STATE_QUEUED, jobs_pb2.JOB_STATE_RUNNING)


def state_name(state: jobs_pb2.JobState) -> str:
    return jobs_pb2.JobState.Name(state).removeprefix("JOB_STATE_").lower()
