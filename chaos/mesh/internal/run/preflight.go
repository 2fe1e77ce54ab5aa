package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	authv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
)

var dryRun = metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}

// A checklist gathers all that stands in the way of a run.
type checklist struct {
	*cluster
	problems []string
	allowed  map[permission]bool
}

type permission struct {
	verb string
	place
}

// reach takes any answer but a refusal of the credentials as a sign of life.
func (c *cluster) reach(ctx context.Context) error {
	_, err := c.kube.CoreV1().Namespaces().Get(ctx, c.e.Namespaces[0], metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
		return fmt.Errorf("cannot reach the cluster: %w", err)
	}
	return nil
}

// preflight changes nothing, and reports every problem at once.
func (c *cluster) preflight(ctx context.Context) error {
	if err := c.reach(ctx); err != nil {
		return err
	}
	l := &checklist{cluster: c, allowed: map[permission]bool{}}
	for _, name := range c.e.Namespaces {
		l.checkNamespace(ctx, name)
	}
	for _, p := range c.e.Invariants.Pods {
		switch {
		case p.Namespace != spec.Placeholder:
			l.may(ctx, podsIn(p.Namespace), "list")
		case churns(c.e):
			l.may(ctx, podsIn(metav1.NamespaceAll), "list")
		default:
			for _, name := range c.e.Namespaces {
				l.may(ctx, podsIn(name), "list")
			}
		}
	}
	for _, f := range c.e.Faults {
		switch {
		case f.ChaosMesh != nil:
			l.checkManifest(ctx, f)
		case f.NamespaceChurn != nil:
			l.checkChurn(ctx, f)
		case f.PodKill != nil:
			l.may(ctx, podsIn(f.PodKill.Namespace), "list", "delete")
		}
	}
	l.checkLeftovers(ctx)
	if err := ctx.Err(); err != nil || len(l.problems) == 0 {
		return err
	}
	return errors.New("the experiment cannot run, and nothing was changed:\n  " + strings.Join(l.problems, "\n  "))
}

func podsIn(namespace string) place {
	return place{corev1.SchemeGroupVersion.WithResource("pods"), namespace}
}

func (l *checklist) add(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(l.problems, text) {
		l.problems = append(l.problems, text)
	}
}

// may reports whether all the verbs are allowed.
func (l *checklist) may(ctx context.Context, p place, verbs ...string) bool {
	all := true
	for _, verb := range verbs {
		if _, asked := l.allowed[permission{verb, p}]; !asked {
			l.allowed[permission{verb, p}] = l.review(ctx, p, verb)
		}
		all = all && l.allowed[permission{verb, p}]
	}
	return all
}

func (l *checklist) review(ctx context.Context, p place, verb string) bool {
	review, err := l.kube.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, &authv1.SelfSubjectAccessReview{
		Spec: authv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authv1.ResourceAttributes{
			Verb: verb, Group: p.resource.Group, Resource: p.resource.Resource, Namespace: p.namespace,
		}},
	}, metav1.CreateOptions{})
	if err != nil {
		l.add("cannot ask about permissions: %v", err)
		return false
	}
	if !review.Status.Allowed {
		l.add("missing permission: %s %s%s", verb, p.resource.GroupResource(), cmp.Or(in(p.namespace), " across the cluster"))
	}
	return review.Status.Allowed
}

func (l *checklist) checkNamespace(ctx context.Context, name string) {
	switch ns, err := l.kube.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{}); {
	case apierrors.IsNotFound(err):
		l.add("namespace %s does not exist", name)
	case apierrors.IsForbidden(err):
		l.add("missing permission: get namespaces/%s", name)
	case err != nil:
		l.add("namespace %s: %v", name, err)
	case ns.DeletionTimestamp != nil:
		l.add("namespace %s is being deleted", name)
	}
}

// discover returns the resource of a kind, or nil if the cluster has none.
func (l *checklist) discover(ctx context.Context, kind schema.GroupVersionKind) (*metav1.APIResource, error) {
	root := "/apis"
	if kind.Group == "" {
		root = "/api"
	}
	var list metav1.APIResourceList
	err := l.kube.Discovery().RESTClient().Get().AbsPath(path.Join(root, kind.Group, kind.Version)).Do(ctx).Into(&list)
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, err
	}
	for _, r := range list.APIResources {
		if r.Kind == kind.Kind && !strings.Contains(r.Name, "/") {
			return &r, nil
		}
	}
	return nil, nil
}

func (l *checklist) checkManifest(ctx context.Context, f spec.Fault) {
	at, object := l.manifest(f.ChaosMesh)
	permitted := l.may(ctx, at, "create", "get", "list", "delete")
	resource, err := l.discover(ctx, object.GroupVersionKind())
	switch {
	case err != nil:
		l.add("fault %s: %v", f.Name, err)
	case resource == nil:
		l.add("fault %s: Chaos Mesh is not installed: the cluster has no kind %s", f.Name, object.GetKind())
	case permitted:
		options := strict
		options.DryRun = dryRun.DryRun
		switch _, err := l.in(at).Create(ctx, object, options); {
		case apierrors.IsBadRequest(err) && strings.Contains(err.Error(), "unknown field"):
			l.add("fault %s: the installed Chaos Mesh lacks a field, so upgrade it or remove the field: %v", f.Name, err)
		case err != nil:
			l.add("fault %s: the API server refuses it: %v", f.Name, err)
		}
	}
}

func (l *checklist) checkChurn(ctx context.Context, f spec.Fault) {
	if l.may(ctx, namespaces, "create", "get", "list", "delete") {
		if _, err := l.in(namespaces).Create(ctx, l.newNamespace(f.NamespaceChurn), dryRun); err != nil {
			l.add("fault %s: the API server refuses a new namespace: %v", f.Name, err)
		}
		l.serial.Store(0)
	}
	for _, t := range f.NamespaceChurn.Template {
		kind := t.GroupVersionKind()
		switch resource, err := l.discover(ctx, kind); {
		case err != nil:
			l.add("fault %s: %v", f.Name, err)
		case resource == nil:
			l.add("fault %s: the cluster has no kind %s in %s", f.Name, kind.Kind, kind.GroupVersion())
		case !resource.Namespaced:
			l.add("fault %s: a %s belongs to no namespace, so a template cannot hold one", f.Name, kind.Kind)
		default:
			l.kinds[kind] = kind.GroupVersion().WithResource(resource.Name)
			if !l.may(ctx, place{resource: l.kinds[kind]}, "create") {
				continue
			}
			// A listed namespace stands in for the new one, so only faults of the object itself count.
			at, object := l.fromTemplate(t, l.e.Namespaces[0])
			if _, err := l.in(at).Create(ctx, object, dryRun); apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
				l.add("fault %s: the API server refuses %s %s: %v", f.Name, kind.Kind, t.GetName(), err)
			}
		}
	}
}

func (l *checklist) checkLeftovers(ctx context.Context) {
	for _, p := range l.places() {
		if !l.allowed[permission{"list", p}] {
			continue
		}
		objects, err := l.owned(ctx, p, "")
		if err != nil {
			l.add("cannot look for what an earlier run left: %v", err)
		}
		for _, o := range objects {
			l.add("%s belongs to another run of %s: if that has ended, remove it with --cleanup", p.describe(o.GetName()), l.e.Name)
		}
	}
}
