package kube

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/shakedown/shakedown/chaos/kube/internal/builtin"
)

// rootCA is a ConfigMap that a real cluster puts in every namespace, so a pod may count on it.
const rootCA = "kube-root-ca.crt"

// A need is an object that a pod cannot start without, unless it is optional.
type need struct {
	res      *resource
	name     string
	optional *bool
	keys     []string
}

func volumeNeeds(spec *corev1.PodSpec) (needs []need) {
	add := func(res *resource, name string, optional *bool, items []corev1.KeyToPath) {
		n := need{res: res, name: name, optional: optional}
		for _, item := range items {
			n.keys = append(n.keys, item.Key)
		}
		needs = append(needs, n)
	}
	for _, v := range spec.Volumes {
		switch {
		case v.Secret != nil:
			add(secrets, v.Secret.SecretName, v.Secret.Optional, v.Secret.Items)
		case v.ConfigMap != nil:
			add(configMaps, v.ConfigMap.Name, v.ConfigMap.Optional, v.ConfigMap.Items)
		case v.PersistentVolumeClaim != nil:
			add(claims, v.PersistentVolumeClaim.ClaimName, nil, nil)
		case v.Projected != nil:
			for _, source := range v.Projected.Sources {
				if s := source.Secret; s != nil {
					add(secrets, s.Name, s.Optional, s.Items)
				}
				if m := source.ConfigMap; m != nil {
					add(configMaps, m.Name, m.Optional, m.Items)
				}
			}
		}
	}
	return needs
}

func environmentNeeds(spec *corev1.PodSpec) (needs []need) {
	for _, container := range builtin.Containers(spec) {
		for _, from := range container.EnvFrom {
			if s := from.SecretRef; s != nil {
				needs = append(needs, need{secrets, s.Name, s.Optional, nil})
			}
			if m := from.ConfigMapRef; m != nil {
				needs = append(needs, need{configMaps, m.Name, m.Optional, nil})
			}
		}
		for _, env := range container.Env {
			from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{})
			if s := from.SecretKeyRef; s != nil {
				needs = append(needs, need{secrets, s.Name, s.Optional, []string{s.Key}})
			}
			if m := from.ConfigMapKeyRef; m != nil {
				needs = append(needs, need{configMaps, m.Name, m.Optional, []string{m.Key}})
			}
		}
	}
	return needs
}

// obstacle returns why a pod cannot start yet, or nil.
func (c *Cluster) obstacle(pod *corev1.Pod) *corev1.ContainerStateWaiting {
	if missing := c.firstUnmet(pod.Namespace, volumeNeeds(&pod.Spec)); missing != "" {
		return &corev1.ContainerStateWaiting{Reason: "ContainerCreating", Message: missing}
	}
	if missing := c.firstUnmet(pod.Namespace, environmentNeeds(&pod.Spec)); missing != "" {
		return &corev1.ContainerStateWaiting{Reason: "CreateContainerConfigError", Message: missing}
	}
	return nil
}

func (c *Cluster) firstUnmet(namespace string, needs []need) string {
	for _, n := range needs {
		if ptr.Deref(n.optional, false) || n.res == configMaps && n.name == rootCA {
			continue
		}
		what := fmt.Sprintf("%s %q", strings.ToLower(n.res.Kind), n.name)
		e := c.objects[key{n.res, namespace, n.name}]
		if e == nil {
			return what + " not found"
		}
		if claim, ok := e.object.(*corev1.PersistentVolumeClaim); ok && (claim.Status.Phase != corev1.ClaimBound || claim.DeletionTimestamp != nil) {
			return what + " is not bound, or is being deleted"
		}
		for _, k := range n.keys {
			if !hasKey(e.object, k) {
				return fmt.Sprintf("couldn't find key %s in %s", k, what)
			}
		}
	}
	return ""
}

// hasKey is for a Secret or a ConfigMap.
func hasKey(o object, k string) bool {
	if secret, ok := o.(*corev1.Secret); ok {
		_, has := secret.Data[k]
		return has
	}
	_, text := o.(*corev1.ConfigMap).Data[k]
	_, binary := o.(*corev1.ConfigMap).BinaryData[k]
	return text || binary
}
