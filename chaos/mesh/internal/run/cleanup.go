package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
)

// places returns where the experiment creates things, the faults first. What a
// template makes goes with its namespace.
func (c *cluster) places() []place {
	var all []place
	for _, f := range c.e.Faults {
		if f.ChaosMesh != nil && !slices.Contains(all, placeOf(f.ChaosMesh)) {
			all = append(all, placeOf(f.ChaosMesh))
		}
	}
	if churns(c.e) {
		all = append(all, namespaces)
	}
	return all
}

// owned lists what a run of the experiment made in a place, or with "", any run.
func (c *cluster) owned(ctx context.Context, p place, run string) ([]unstructured.Unstructured, error) {
	list, err := c.in(p).List(ctx, metav1.ListOptions{LabelSelector: labels.Set{experimentLabel: c.e.Name}.String()})
	if apierrors.IsNotFound(err) {
		return nil, nil // the kind is not installed
	} else if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(list.Items, func(o unstructured.Unstructured) bool {
		its := o.GetLabels()[runLabel]
		// Labels get copied, so a namespace must also have the name that its run gave it.
		return its == "" || run != "" && its != run ||
			p == namespaces && (!strings.HasPrefix(o.GetName(), namespacePrefix(its)) || slices.Contains(c.e.Namespaces, o.GetName()))
	}), nil
}

// findEnded fills in c.ended, and returns an error for each thing that must stay.
// A run that begins later is not in c.ended, and so is left alone too.
func (c *cluster) findEnded(ctx context.Context, knownEnded string) (spared []error) {
	c.ended = map[string]bool{}
	alive := map[string]bool{}
	for _, p := range c.places() {
		objects, err := c.owned(ctx, p, "")
		if err != nil {
			spared = append(spared, fmt.Errorf("could not look for %s: %w", p.describe("*"), withoutURL(err)))
		}
		for _, o := range objects {
			run := o.GetLabels()[runLabel]
			held, _ := isLocked(markPath(run))
			if why := whyAlive(&o); why != "" && (run != knownEnded || held) {
				alive[run] = true
				spared = append(spared, fmt.Errorf("spared %s, as %s", p.describe(o.GetName()), why))
			}
			c.ended[run] = !alive[run]
		}
	}
	return spared
}

// sweep deletes what the run made, or with no run what those that have ended made,
// until it is gone or ctx ends. It never strips a finalizer: that of Chaos Mesh is
// all that remembers a fault which is still on.
func (c *cluster) sweep(ctx context.Context, tell func(what string)) error {
	places := c.places()
	if c.run != "" {
		places = slices.DeleteFunc(places, func(p place) bool { return len(c.made[p]) == 0 })
	}
	left := map[place][]string{}
	for {
		var all []string
		for _, p := range places {
			// A request that the deadline cut short says less than the one before it.
			if found := c.sweepPlace(ctx, p, tell); ctx.Err() == nil || len(found) == 0 || left[p] == nil {
				left[p] = append([]string{}, found...)
			}
			all = append(all, left[p]...)
		}
		if len(all) == 0 {
			return nil
		}
		if !sleep(ctx, poll) {
			return fmt.Errorf("could not remove %s; run again with --cleanup once the cause is gone", strings.Join(all, "; "))
		}
	}
}

// sweepPlace returns what is still there, and why.
func (c *cluster) sweepPlace(ctx context.Context, p place, tell func(what string)) (left []string) {
	objects, err := c.owned(ctx, p, c.run)
	if err != nil {
		names := "*"
		if len(c.made[p]) > 0 {
			names = strings.Join(c.made[p], ",")
		}
		return []string{fmt.Sprintf("%s, which may be left (%v)", p.describe(names), withoutURL(err))}
	}
	c.made[p] = nil
	for _, o := range objects {
		if c.run == "" && !c.ended[o.GetLabels()[runLabel]] {
			continue
		}
		c.made[p] = append(c.made[p], o.GetName())
		what, why := p.describe(o.GetName()), holding(&o)
		if o.GetDeletionTimestamp() == nil {
			if err := c.delete(ctx, p, &o); err != nil {
				why = withoutURL(err).Error()
			} else {
				tell(what)
			}
		}
		left = append(left, fmt.Sprintf("%s (%s)", what, why))
	}
	return left
}

// holding says what keeps a deleted object from going.
func holding(o *unstructured.Unstructured) string {
	if finalizers := o.GetFinalizers(); len(finalizers) > 0 {
		return "held by the finalizer " + strings.Join(finalizers, ", ")
	}
	conditions, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
	for _, c := range conditions {
		if c, ok := c.(map[string]any); ok && c["type"] == "NamespaceFinalizersRemaining" && c["status"] == "True" {
			return fmt.Sprint(c["message"])
		}
	}
	return "still terminating"
}
