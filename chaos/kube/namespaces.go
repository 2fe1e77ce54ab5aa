package kube

import (
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// namespaceGrace is how long the real controller leaves a Terminating namespace
// alone before it deletes the contents.
const namespaceGrace = 5 * time.Second

// CreateNamespace creates a namespace. It fails while one of that name is Terminating.
func (c *Cluster) CreateNamespace(name string) error {
	c.mu.Lock()
	defer c.unlock()
	_, err := c.create(namespaces, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	return err
}

// DeleteNamespace makes a namespace Terminating. It is gone with its contents
// within 10s, unless finalizers hold them.
func (c *Cluster) DeleteNamespace(name string) error {
	c.mu.Lock()
	defer c.unlock()
	e, err := c.get(key{res: namespaces, name: name})
	if err != nil {
		return err
	}
	if err := checkDeletable(e); err != nil {
		return err
	}
	c.delete(e, metav1.DeleteOptions{})
	return nil
}

// HasNamespace reports whether a namespace exists, Terminating or not.
func (c *Cluster) HasNamespace(name string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.objects[key{res: namespaces, name: name}] != nil
}

func checkDeletable(e *entry) error {
	if e.res == namespaces && e.name == corev1.NamespaceDefault {
		return apierrors.NewForbidden(namespaces.name(), e.name, errors.New("this namespace may not be deleted"))
	}
	return nil
}

func (c *Cluster) admitToNamespace(res *resource, o object) error {
	if res.is(clusterScoped) {
		return nil
	}
	ns, err := c.get(key{res: namespaces, name: o.GetNamespace()})
	if err != nil || ns.GetDeletionTimestamp() == nil {
		return err
	}
	refusal := apierrors.NewForbidden(res.name(), o.GetName(),
		fmt.Errorf("unable to create new content in namespace %s because it is being terminated", ns.name))
	refusal.ErrStatus.Details.Causes = []metav1.StatusCause{{
		Type:    corev1.NamespaceTerminatingCause,
		Message: fmt.Sprintf("namespace %s is being terminated", ns.name),
		Field:   "metadata.namespace",
	}}
	return refusal
}

func (c *Cluster) terminate(ns *corev1.Namespace) {
	ns.Status.Phase = corev1.NamespaceTerminating
	c.after(namespaceGrace, func() {
		c.emptying[ns.Name] = true
		c.queue(ns.Name, namespaces, false)
	})
}

// emptyNamespace is the namespace controller.
func (c *Cluster) emptyNamespace(name string) {
	if !c.emptying[name] {
		return
	}
	for _, e := range slices.Clone(c.byNamespace[name]) {
		c.delete(e, metav1.DeleteOptions{})
	}
	if len(c.byNamespace[name]) == 0 {
		delete(c.emptying, name)
		delete(c.byNamespace, name)
		edit(c, c.objects[key{res: namespaces, name: name}], func(ns *corev1.Namespace) { ns.Spec.Finalizers = nil })
	}
}
