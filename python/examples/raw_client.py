"""A client that knows only the .proto files: a model for one in any other language.

Start `xworld serve`. Then, at the top of the checkout, with grpcio-tools installed:

    mkdir stubs
    python -m grpc_tools.protoc -I. --python_out=stubs --grpc_python_out=stubs */*.proto
    PYTHONPATH=stubs python python/examples/raw_client.py 127.0.0.1:7424 runs/raw

It steps a few games, and then has the server evaluate an agent into that new folder.
"""

import itertools
import struct
import sys
from pathlib import Path

import grpc
import rpc.job_pb2 as jobs
import rpc.service_pb2 as pb
import rpc.service_pb2_grpc as stubs

GAMES = 4
FULL_THROTTLE = 7

# A large batch's replies pass gRPC's default limit of 4 MB.
channel = grpc.insecure_channel(sys.argv[1], [("grpc.max_receive_message_length", -1)])
service = stubs.EnvironmentStub(channel)

created = service.Create(pb.CreateRequest(num_envs=GAMES, config_texts=[{"preset": "practice"}]))
state = next(tensor for tensor in created.spec.results if tensor.name == "state")
print(f"each game shows {state.shape[0]} values: {', '.join(state.elements[:6])}...")

service.Reset(pb.ResetRequest(batch=created.batch, seeds=range(GAMES)))
for _ in range(50):
    # Actions and results are flat little-endian arrays, with one row for each game.
    actions = struct.pack(f"<{GAMES}i", *[FULL_THROTTLE] * GAMES)
    results = service.Step(pb.StepRequest(batch=created.batch, actions=actions))

tensors = {tensor.name: tensor.data for tensor in results.tensors}
print("scores:", *(f"{score:.1f}" for score in struct.unpack(f"<{GAMES}d", tensors["score"])))
service.Close(pb.CloseRequest(batch=created.batch))

# An evaluation is a job. The server decides everything, and the client holds the folder.
out = Path(sys.argv[2])
out.mkdir(parents=True)
evaluation = jobs.EvaluationJob(
    plan={"agents": [{"name": "scripted"}], "episodes": 16, "config_name": "storm"},
    config_texts=[{"preset": "storm"}],
    agents=[{"name": "scripted"}],
    out=bytes(out),
)
job = service.StartJob(jobs.StartJobRequest(evaluation=evaluation)).job


def inside(path: bytes) -> Path:
    Path(path.decode()).resolve().relative_to(out.resolve())  # This raises for any other path.
    return Path(path.decode())


found: list[jobs.FoundFile] = []
for sequence in itertools.count(1):
    update = service.ContinueJob(jobs.ContinueJobRequest(job=job, sequence=sequence, found=found))
    for change in update.files:
        # A large file comes in pieces, and gets its name once it is whole.
        with (out / ".partial").open("ab") as partial:
            partial.write(change.data)
        if not change.more:
            inside(change.path).parent.mkdir(parents=True, exist_ok=True)
            (out / ".partial").rename(inside(change.path))
    if update.HasField("progress"):
        print(f"{update.progress.label}: {update.progress.done} of {update.progress.total}")
    for summary in update.summaries:
        print(summary.text)
    if update.HasField("result"):
        break
    # The server reads a few replays back, for the pictures in its page.
    found = [jobs.FoundFile(data=inside(path).read_bytes()) for path in update.read.paths]
service.Close(pb.CloseRequest(batch=job))
