package clustersuite

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	sentTemplate = `
serviceAccountName: other
initContainers: [{name: init, image: "example.invalid:5000/init"}]
containers:
- name: main
  image: example.invalid/main:v1
  ports: [{containerPort: 80}]
  env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
  resources: {limits: {cpu: 1000m}}
  readinessProbe: {httpGet: {port: 80}}
  livenessProbe: {grpc: {port: 81}}
  lifecycle: {preStop: {httpGet: {port: 80}}}
volumes:
- {name: a}
- {name: b, secret: {secretName: b}}
- {name: c, configMap: {name: c}}
- {name: d, hostPath: {path: /d}}
- {name: e, downwardAPI: {items: [{path: e, fieldRef: {fieldPath: metadata.name}}]}}
- {name: f, projected: {sources: [{serviceAccountToken: {path: f}}]}}
`
	storedTemplate = `
serviceAccountName: other
serviceAccount: other
dnsPolicy: ClusterFirst
restartPolicy: Always
schedulerName: default-scheduler
securityContext: {}
terminationGracePeriodSeconds: 30
initContainers:
- name: init
  image: example.invalid:5000/init
  imagePullPolicy: Always
  resources: {}
  terminationMessagePath: /dev/termination-log
  terminationMessagePolicy: File
containers:
- name: main
  image: example.invalid/main:v1
  imagePullPolicy: IfNotPresent
  terminationMessagePath: /dev/termination-log
  terminationMessagePolicy: File
  ports: [{containerPort: 80, protocol: TCP}]
  env: [{name: A, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}]
  resources: {limits: {cpu: "1"}}
  readinessProbe: {httpGet: {port: 80, path: /, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
  livenessProbe: {grpc: {port: 81, service: ""}, timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
  lifecycle: {preStop: {httpGet: {port: 80, path: /, scheme: HTTP}}}
volumes:
- {name: a, emptyDir: {}}
- {name: b, secret: {secretName: b, defaultMode: 420}}
- {name: c, configMap: {name: c, defaultMode: 420}}
- {name: d, hostPath: {path: /d, type: ""}}
- {name: e, downwardAPI: {defaultMode: 420, items: [{path: e, fieldRef: {apiVersion: v1, fieldPath: metadata.name}}]}}
- {name: f, projected: {defaultMode: 420, sources: [{serviceAccountToken: {path: f, expirationSeconds: 3600}}]}}
`
)

func defaults(p *probe) {
	sent := `spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: ` + canonical(sentTemplate) + `}}`
	for kind, rest := range map[string]string{
		"ReplicaSet": `{replicas: 1}`,
		"Deployment": `{replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600,
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}}`,
		"StatefulSet": `{replicas: 1, revisionHistoryLimit: 10, podManagementPolicy: OrderedReady, serviceName: "",
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 0}}, persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}}`,
		"DaemonSet": `{revisionHistoryLimit: 10, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}}`,
	} {
		u := must(p.collection("apps/v1", kind).add(strings.ToLower(kind), sent))
		has(kind, u, "spec.template.spec", storedTemplate)
		has(kind, withoutPods(u), "spec", rest)
	}

	job := must(p.collection("batch/v1", "Job").add("a", `spec: {`+jobTemplate+`}`))
	has("a Job", job, "metadata.labels.job-name", "a")
	has("a Job", job, "spec.selector.matchLabels", `batch.kubernetes.io/controller-uid: "`+string(job.GetUID())+`"`)
	has("a Job", withoutPods(job), "spec", `{completions: 1, parallelism: 1, backoffLimit: 6, completionMode: NonIndexed,
  suspend: false, manualSelector: false, podReplacementPolicy: TerminatingOrFailed}`)

	pod := must(p.collection("v1", "Pod").add("a", `spec: {containers: [{name: a, image: a, resources: {limits: {cpu: "1"}}}]}`))
	want(strings.Contains(at(pod, "spec.containers"), `"requests":{"cpu":"1"}`), "a pod with limits has no requests: %s", at(pod, "spec.containers"))
}

func withoutPods(u *unstructured.Unstructured) *unstructured.Unstructured {
	unstructured.RemoveNestedField(u.Object, "spec", "template")
	unstructured.RemoveNestedField(u.Object, "spec", "selector")
	return u
}
