#
# The faults that need no Chaos Mesh, on a service that serves many namespaces.
# For the panics, the service wraps its handler in fault.Middleware, with the
# secret that is in FAULT_SECRET here.
version: 1
name: churn
namespaces: [hello]

workload:
  url: http://localhost:8888/fission-function/{namespace}/hello
  rate: 5

steady: 10s
recovery: 30s

faults:
  - name: tenants
    duration: 1m
    namespaceChurn:
      count: 3
      labels: {shakedown.dev/functions: "true"}
      template: manifests/tenant.yaml
  - name: kills
    at: 1m
    duration: 20s
    podKill: {selector: functionName=hello, count: 2}
  - name: panics
    at: 1m30s
    duration: 20s
    handlerPanic:
      secret: {env: FAULT_SECRET}
      where: entry
      share: 20%

invariants:
  successRate:
    - min: 80%
    - {min: 100%, when: afterRecovery}
  pods:
    namespace: "{namespace}"
    selector: functionName=hello
    max: 4
    reuse: true

abort:
  successRateBelow: 20%
  window: 20s
