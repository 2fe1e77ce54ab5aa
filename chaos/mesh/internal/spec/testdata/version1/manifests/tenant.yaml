# What each namespace of churn.yaml is filled with. Put in an image of your own.
apiVersion: v1
kind: ConfigMap
metadata:
  name: runtime
  labels:
    shakedown.dev/kind: environment
data:
  spec: '{"image": "my-runtime:1", "poolsize": 1}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: hello
  labels:
    shakedown.dev/kind: function
data:
  spec: '{"environment": {"name": "runtime"}, "source": "hello", "concurrency": 4}'
