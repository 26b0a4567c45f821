"""A client that knows only the .proto files: a model for one in any other language.

Start `xworld serve`. Then, at the top of the checkout, with grpcio-tools installed:

    mkdir stubs
    python -m grpc_tools.protoc -I. --python_out=stubs --grpc_python_out=stubs */*.proto
    PYTHONPATH=stubs python python/examples/raw_client.py 127.0.0.1:7424
"""

import struct
import sys

import grpc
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
