package kube

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const defaultAccount = "default"

// addDefaultAccount is the controller that keeps a ServiceAccount in every namespace.
func (c *Cluster) addDefaultAccount(namespace string) {
	if namespace != "" && c.objects[key{serviceAccounts, namespace, defaultAccount}] == nil {
		c.tryCreate(serviceAccounts, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: defaultAccount}})
	}
}

func (c *Cluster) checkAccount(pod *corev1.Pod) error {
	name := pod.Spec.ServiceAccountName
	if _, err := c.get(key{serviceAccounts, pod.Namespace, name}); err != nil {
		return apierrors.NewForbidden(pods.name(), pod.Name, fmt.Errorf("error looking up service account %s/%s: %w", pod.Namespace, name, err))
	}
	return nil
}
