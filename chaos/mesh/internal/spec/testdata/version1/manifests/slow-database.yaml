apiVersion: chaos-mesh.org/v1alpha1
kind: NetworkChaos
metadata:
  name: slow-database
  namespace: staging
spec:
  action: delay
  mode: all
  selector:
    labelSelectors: {app: web}
  direction: to
  target:
    mode: all
    selector:
      labelSelectors: {app: database}
  delay:
    latency: 200ms
    jitter: 50ms
  duration: 30s
