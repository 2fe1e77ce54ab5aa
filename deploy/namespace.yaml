apiVersion: v1
kind: Namespace
metadata:
  name: shakedown
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Shards on several nodes write to it at once.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: reports, namespace: shakedown}
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 5Gi}
