package kube

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
)

// A filter is what a list or a watch selects.
type filter struct {
	res       *resource // as stored
	served    *resource
	namespace string // "" for all
	labels    labels.Selector
	fields    fields.Selector
}

func (f filter) matches(o object) bool {
	return o != nil && (f.namespace == "" || f.namespace == o.GetNamespace()) &&
		(f.labels.Empty() || f.labels.Matches(labels.Set(o.GetLabels()))) &&
		(f.fields.Empty() || f.fields.Matches(f.served.selectableFields(o)))
}

func (r *resource) selectableFields(o object) fields.Set {
	set := fields.Set{"metadata.name": o.GetName(), "metadata.namespace": o.GetNamespace()}
	switch o := o.(type) {
	case *unstructured.Unstructured:
		for _, f := range r.selectable {
			path := strings.TrimPrefix(f.JSONPath, ".")
			set[path] = ""
			if value, _, _ := unstructured.NestedFieldNoCopy(o.Object, splitPath(path)...); value != nil {
				set[path] = fmt.Sprint(value)
			}
		}
	case *corev1.Pod:
		set["spec.nodeName"] = o.Spec.NodeName
		set["spec.serviceAccountName"] = o.Spec.ServiceAccountName
		set["status.phase"] = string(o.Status.Phase)
		set["status.podIP"] = o.Status.PodIP
	case *corev1.Namespace:
		set["status.phase"] = string(o.Status.Phase)
	case *corev1.Secret:
		set["type"] = string(o.Type)
	case *corev1.Event:
		set["involvedObject.kind"] = o.InvolvedObject.Kind
		set["involvedObject.name"] = o.InvolvedObject.Name
		set["involvedObject.namespace"] = o.InvolvedObject.Namespace
		set["involvedObject.uid"] = string(o.InvolvedObject.UID)
		set["reason"] = o.Reason
		set["type"] = o.Type
	}
	return set
}

func (in *call) listOptions() (opts metav1.ListOptions, f filter, err error) {
	f = filter{res: in.res, served: in.served, namespace: in.namespace}
	if err = metav1.Convert_url_Values_To_v1_ListOptions(&in.query, &opts, nil); err == nil {
		f.labels, err = labels.Parse(opts.LabelSelector)
	}
	if err == nil {
		f.fields, err = fields.ParseSelector(opts.FieldSelector)
	}
	if err != nil {
		return opts, f, apierrors.NewBadRequest(err.Error())
	}
	for _, r := range f.fields.Requirements() {
		switch {
		case in.served.selectableFields(in.res.empty()).Has(r.Field):
		case in.served.is(custom):
			return opts, f, apierrors.NewBadRequest("field label not supported: " + r.Field)
		default:
			return opts, f, notSimulated(fmt.Sprintf("selecting %s by %s", in.res.plural, r.Field))
		}
	}
	return opts, f, nil
}

// parseVersion returns 0 for a request that names no version.
func (c *Cluster) parseVersion(s string) (uint64, error) {
	v, err := strconv.ParseUint(cmp.Or(s, "0"), 10, 64)
	if err != nil {
		return 0, apierrors.NewBadRequest(fmt.Sprintf("%q is not a resource version", s))
	}
	if v > c.version {
		tooLarge := apierrors.NewTimeoutError(fmt.Sprintf("Too large resource version: %d, current: %d", v, c.version), 1)
		tooLarge.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: metav1.CauseTypeResourceVersionTooLarge}}
		return 0, tooLarge
	}
	return v, nil
}

// matching returns what f selects, by namespace and then by name.
func (c *Cluster) matching(f filter) (found []*entry) {
	for namespace, entries := range c.byNamespace {
		if f.namespace != "" && f.namespace != namespace {
			continue
		}
		for _, e := range entries {
			if e.res == f.res && f.matches(e.object) {
				found = append(found, e)
			}
		}
	}
	slices.SortFunc(found, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
	})
	return found
}

func revisions(entries []*entry) []revision {
	found := make([]revision, len(entries))
	for i, e := range entries {
		found[i] = e.revision
	}
	return found
}

// A page is what is left of a list, as it was when the list began.
type page struct {
	version uint64
	items   []revision
}

// maxPages is how many continue tokens are kept before they all expire.
const maxPages = 1000

func (c *Cluster) serveList(in *call) (*http.Response, error) {
	opts, f, err := in.listOptions()
	if err != nil {
		return nil, err
	}
	version, err := c.parseVersion(opts.ResourceVersion)
	if err != nil {
		return nil, err
	}
	p, err := c.remainder(f, opts, version)
	if err != nil {
		return nil, err
	}
	list := metav1.ListMeta{ResourceVersion: formatVersion(p.version)}
	if opts.Limit > 0 && int64(len(p.items)) > opts.Limit {
		if len(c.pages) == maxPages {
			clear(c.pages)
		}
		c.serial++
		list.Continue = formatVersion(c.serial)
		c.pages[list.Continue] = page{p.version, p.items[opts.Limit:]}
		p.items = p.items[:opts.Limit]
	}
	return in.respondList(p.items, list), nil
}

// remainder returns all that a list has yet to send.
func (c *Cluster) remainder(f filter, opts metav1.ListOptions, version uint64) (page, error) {
	switch l, exact := c.lags[f.res.plural], opts.ResourceVersionMatch == metav1.ResourceVersionMatchExact; {
	case opts.Continue != "":
		p, ok := c.pages[opts.Continue]
		if !ok {
			return p, apierrors.NewResourceExpired("the continue token is unknown or too old")
		}
		return p, nil
	case exact && version < c.compacted:
		return page{}, apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", version, c.compacted))
	case exact:
		return page{version, c.matchingAt(f, version)}, nil
	case l.stale && opts.ResourceVersion == "0" && l.version >= c.compacted:
		return page{l.version, c.matchingAt(f, l.version)}, nil
	}
	return page{c.version, revisions(c.matching(f))}, nil
}
