apiVersion: example.com/v1
kind: Greeting
metadata:
  name: welcome
spec:
  text: Good morning
