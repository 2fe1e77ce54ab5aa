#
# One fault of each Chaos Mesh kind: inline, by path, and as a further document.
version: 1
name: web-survives
namespaces: [staging]

x-one-web-pod: &one-web-pod
  mode: one
  selector:
    labelSelectors: {app: web}

workload:
  url: http://localhost:8080/cart
  headers:
    Accept: application/json
    Authorization: {env: WEB_AUTHORIZATION}
  rate: 20
  timeout: 2s

steady: 20s
recovery: 1m

faults:
  - name: pod-failure
    duration: 30s
    chaosMesh:
      apiVersion: chaos-mesh.org/v1alpha1
      kind: PodChaos
      spec:
        <<: *one-web-pod
        action: pod-failure
  - name: slow-database
    at: 1m
    chaosMesh: manifests/slow-database.yaml # which has the duration
  - name: slow-replies
    at: 2m
    duration: 30s
    chaosMesh:
      apiVersion: chaos-mesh.org/v1alpha1
      kind: HTTPChaos
      spec:
        <<: *one-web-pod
        target: Response
        port: 8080
        delay: 300ms
  - name: clock-skew
    at: 3m
    duration: 30s
    chaosMesh:
      apiVersion: chaos-mesh.org/v1alpha1
      kind: TimeChaos
      spec:
        <<: *one-web-pod
        timeOffset: -10m
  - name: busy-cpu
    at: 4m
    duration: 30s
    chaosMesh: busy-cpu # the document below

invariants:
  successRate: {min: 95%}
  latency:
    - {quantile: 0.99, max: 1s}
    - {quantile: 0.99, max: 250ms, when: afterRecovery}

abort:
  successRateBelow: 50%
---
apiVersion: chaos-mesh.org/v1alpha1
kind: StressChaos
metadata:
  name: busy-cpu
spec:
  mode: one
  selector:
    labelSelectors: {app: web}
  stressors:
    cpu: {workers: 2, load: 80}
