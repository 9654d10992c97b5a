// Mistakes in and around graphs.
#include <future>

#include "cases.cuh"

template <class Body>
cudaGraph_t captured(const Body& body) {
  cudaStream_t stream = new_stream();
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  body(stream);
  CHECK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

// It destroys the graph, as frameworks do.
cudaGraphExec_t instance_of(cudaGraph_t graph) {
  cudaGraphExec_t instance = nullptr;
  CHECK(cudaGraphInstantiate(&instance, graph));
  CHECK(cudaGraphDestroy(graph));
  return instance;
}

void wait_for(cudaStream_t waiting, cudaStream_t other) {
  cudaEvent_t event = new_event();
  CHECK(cudaEventRecord(event, other));
  CHECK(cudaStreamWaitEvent(waiting, event));
}

// An upload, and then two branches that read it.
cudaGraph_t branches(int* left, int* right) {
  int* values = unwritten_ints();
  int* host = nullptr;
  CHECK(cudaMallocHost(&host, size_bytes));
  std::fill_n(host, count, 1);
  cudaStream_t branch = new_stream();
  return captured([&](cudaStream_t trunk) {
    CHECK(cudaMemcpyAsync(values, host, size_bytes, cudaMemcpyHostToDevice, trunk));
    wait_for(branch, trunk);
    twice<<<1, count, 0, branch>>>(right, values);
    twice<<<1, count, 0, trunk>>>(left, values);
    wait_for(trunk, branch);
  });
}

void destroyed(bool fixed) {
  int* left = zeros();
  CHECK(cudaGraphLaunch(instance_of(branches(left, fixed ? zeros() : left)), new_stream()));
}

void child(bool fixed) {
  int* left = zeros();
  cudaGraph_t parent = nullptr;
  cudaGraphNode_t node = nullptr;
  CHECK(cudaGraphCreate(&parent, 0));
  CHECK(cudaGraphAddChildGraphNode(&node, parent, nullptr, 0,
                                   branches(left, fixed ? zeros() : left)));
  CHECK(cudaGraphLaunch(instance_of(parent), new_stream()));
}

void updated(bool fixed) {
  int* left = zeros();
  cudaGraphExec_t instance = instance_of(branches(left, zeros()));
  cudaGraph_t newer = branches(left, fixed ? zeros() : left);
  cudaGraphExecUpdateResultInfo outcome{};
  CHECK(cudaGraphExecUpdate(instance, newer, &outcome));
  CHECK(cudaGraphDestroy(newer));
  CHECK(cudaGraphLaunch(instance, new_stream()));
  CHECK(cudaGraphExecDestroy(instance));
}

// The launches of one instance follow each other, on whatever streams.
void two_streams(bool fixed) {
  int* values = zeros();
  const auto make = [&] {
    return instance_of(
        captured([&](cudaStream_t stream) { fill<<<1, count, 0, stream>>>(values, 1); }));
  };
  cudaGraphExec_t first = make();
  cudaGraphExec_t second = fixed ? first : make();
  for (cudaGraphExec_t instance : {first, second}) CHECK(cudaGraphLaunch(instance, new_stream()));
}

// Each launch takes up what the last one left in the pinned buffer. The host must not step in.
void round_trip(bool fixed) {
  int* values = zeros();
  int* host = nullptr;
  CHECK(cudaMallocHost(&host, size_bytes));
  std::fill_n(host, count, 1);
  cudaGraphExec_t instance = instance_of(captured([&](cudaStream_t stream) {
    CHECK(cudaMemcpyAsync(values, host, size_bytes, cudaMemcpyHostToDevice, stream));
    twice<<<1, count, 0, stream>>>(values, values);
    CHECK(cudaMemcpyAsync(host, values, size_bytes, cudaMemcpyDeviceToHost, stream));
  }));
  cudaStream_t stream = new_stream();
  for (int step = 0; step < 20; ++step) {
    if (!fixed && step == 3) host[0] = 0;
    CHECK(cudaGraphLaunch(instance, stream));
  }
}

// The node waits for the event as it was last recorded when the graph is launched.
void wait_node(bool fixed) {
  int* values = zeros();
  int* doubled = zeros();
  cudaStream_t writer = new_stream();
  cudaEvent_t filled = new_event();
  cudaGraphExec_t instance = instance_of(captured([&](cudaStream_t stream) {
    CHECK(cudaStreamWaitEvent(stream, filled, cudaEventWaitExternal));
    twice<<<1, count, 0, stream>>>(doubled, values);
  }));
  if (!fixed) CHECK(cudaEventRecord(filled, writer));
  fill<<<1, count, 0, writer>>>(values, 1);
  if (fixed) CHECK(cudaEventRecord(filled, writer));
  CHECK(cudaGraphLaunch(instance, new_stream()));
}

void record_node(bool fixed) {
  int* values = zeros();
  int* doubled = zeros();
  cudaStream_t reader = new_stream();
  cudaEvent_t filled = new_event();
  CHECK(cudaGraphLaunch(instance_of(captured([&](cudaStream_t stream) {
                          if (fixed) fill<<<1, count, 0, stream>>>(values, 1);
                          CHECK(cudaEventRecordWithFlags(filled, stream, cudaEventRecordExternal));
                          if (!fixed) fill<<<1, count, 0, stream>>>(values, 1);
                        })),
                        new_stream()));
  CHECK(cudaStreamWaitEvent(reader, filled));
  twice<<<1, count, 0, reader>>>(doubled, values);
}

void host_node(bool fixed) {
  static std::promise<void> has_run;
  int* values = zeros();
  int* doubled = zeros();
  cudaStream_t reader = new_stream();
  CHECK(cudaGraphLaunch(instance_of(captured([&](cudaStream_t stream) {
                          fill<<<1, count, 0, stream>>>(values, 1);
                          CHECK(cudaLaunchHostFunc(
                              stream, [](void*) { has_run.set_value(); }, nullptr));
                        })),
                        new_stream()));
  if (fixed) has_run.get_future().wait();
  twice<<<1, count, 0, reader>>>(doubled, values);
}

// The first kernel is given no stream, so it runs at once and is missing from the graph.
void escaped_capture(bool fixed) {
  int* values = zeros();
  int* doubled = zeros();
  cudaGraphExec_t instance = instance_of(captured([&](cudaStream_t stream) {
    fill<<<1, count, 0, fixed ? stream : nullptr>>>(values, 1);
    twice<<<1, count, 0, stream>>>(doubled, values);
  }));
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaGraphLaunch(instance, new_stream()));
}

void escaped_in_place(bool fixed) {
  int* values = zeros();
  int* doubled = zeros();
  cudaGraphExec_t instance = instance_of(captured([&](cudaStream_t stream) {
    fill<<<1, count, 0, stream>>>(values, 1);
    twice<<<1, count, 0, fixed ? stream : nullptr>>>(values, values);
    twice<<<1, count, 0, stream>>>(doubled, values);
  }));
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaGraphLaunch(instance, new_stream()));
}

template <class Body>
void launch_if(bool condition, const Body& body) {
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaGraphNodeParams choice{cudaGraphNodeTypeConditional};
  CHECK(cudaGraphCreate(&graph, 0));
  CHECK(cudaGraphConditionalHandleCreate(&choice.conditional.handle, graph, condition ? 1 : 0,
                                         cudaGraphCondAssignDefault));
  choice.conditional.type = cudaGraphCondTypeIf;
  choice.conditional.size = 1;
  CHECK(cudaGraphAddNode_v2(&node, graph, nullptr, nullptr, 0, &choice));
  cudaStream_t stream = new_stream();
  CHECK(cudaStreamBeginCaptureToGraph(stream, choice.conditional.phGraph_out[0], nullptr, nullptr,
                                      0, cudaStreamCaptureModeGlobal));
  body(stream);
  CHECK(cudaStreamEndCapture(stream, nullptr));
  CHECK(cudaGraphLaunch(instance_of(graph), nullptr));
}

__global__ void add_one(int* sums) { sums[threadIdx.x] += 1; }

void conflict_in_body(bool fixed) {
  int* sums = zeros();
  launch_if(true, [&](cudaStream_t stream) { add_one<<<fixed ? 1 : 8, count, 0, stream>>>(sums); });
}

// The body reads unwritten bytes, which is a mistake only where it runs.
void conditional(bool fixed) {
  int* values = unwritten_ints();
  int* doubled = zeros();
  launch_if(!fixed, [&](cudaStream_t stream) {
    CHECK(cudaMemsetAsync(doubled, 0xFF, size_bytes, stream));
    twice<<<1, count / 2, 0, stream>>>(doubled, values);
  });
  gridscope::show("doubled", doubled, {count});
}

int main(int argc, char** argv) {
  return run_cases(argc, argv,
                   {{"destroyed", destroyed},
                    {"child", child},
                    {"updated", updated},
                    {"two-streams", two_streams},
                    {"round-trip", round_trip},
                    {"wait-node", wait_node},
                    {"record-node", record_node},
                    {"host-node", host_node},
                    {"escaped-capture", escaped_capture},
                    {"escaped-in-place", escaped_in_place},
                    {"conflict-in-body", conflict_in_body},
                    {"conditional", conditional}});
}
