# yaml-language-server: $schema=../../docs/experiment.schema.json
#
# Does a stock Fission install reuse its pods? This injects no fault: it calls one
# function slowly enough for a single pod to serve every call.
#
# It needs a poolmgr function named hello in the namespace default, which is the only
# one that a stock install watches, and:
#   kubectl --context staging -n fission port-forward svc/router 8888:80
#   kubectl --context staging -n fission port-forward deploy/executor 8080:8080
version: 1
name: fission-reuse
namespaces: [default]

workload:
  # Any other namespace must be in the chart's additionalFissionNamespaces, and its
  # route is /fission-function/NAMESPACE/hello.
  url: http://localhost:8888/fission-function/hello
  rate: 0.25 # a pod is released some time after its reply
  timeout: 30s # the first call is a cold start

steady: 40s
recovery: 30s

invariants:
  successRate: {min: 100%}
  pods:
    # The pods that were specialized for the function. Warm ones have managed=true.
    selector: executorType=poolmgr,managed=false,functionName=hello
    reuse: true
    max: 2
  metric:
    url: http://localhost:8080/metrics
    name: fission_function_cold_starts_total
    increase: true # over all functions, so call no other meanwhile
    max: 1

abort:
  podsAbove: 8
  consecutiveFailures: 3
