package kube

import (
	"fmt"
	"slices"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shakedown/shakedown/chaos/kube/internal/crd"
)

// A CRD is a custom resource. One that [LoadCRDs] returns has the schemas, versions and
// subresources of its file. One that is written out has no schema, and a status subresource.
type CRD struct {
	// Version is the one that is stored, if there are several.
	Group, Version, Kind string
	// Plural names it in URLs. If empty, it is guessed from Kind.
	Plural        string
	ClusterScoped bool

	loaded *extension
}

// LoadCRDs reads CustomResourceDefinitions. Each path is a file, or a folder of .yaml,
// .yml and .json files, and must hold at least one. A file may have several documents
// or a List, and objects of other kinds are skipped. So are subfolders.
//
// The parsing is slow, so call it once: any number of clusters can share the result.
func LoadCRDs(paths ...string) ([]CRD, error) {
	found, err := crd.Load(paths)
	if err != nil {
		return nil, fmt.Errorf("kube: loading CRDs: %w", err)
	}
	crds := make([]CRD, len(found))
	for i, d := range found {
		crds[i] = newExtension(d).summary()
	}
	return crds, nil
}

// An extension is what one CRD adds to a cluster.
type extension struct {
	*crd.Definition
	versions []*resource
	// object is the CRD as clients read it.
	object func() revision
}

func newExtension(d *crd.Definition) *extension {
	x := &extension{Definition: d}
	x.object = sync.OnceValue(func() revision {
		o := d.DeepCopy()
		o.ObjectMeta = metav1.ObjectMeta{
			Name: d.Name, Labels: d.Labels, Annotations: d.Annotations,
			UID: types.UID("crd-" + d.Name), ResourceVersion: "1", Generation: 1,
		}
		return encode(o)
	})
	var stored *resource
	for _, v := range d.Spec.Versions {
		r := x.newVersion(v)
		x.versions = append(x.versions, r)
		if v.Storage {
			stored = r
		}
	}
	for _, r := range x.versions {
		r.stored = stored
		if r != stored && d.Spec.Conversion.Strategy != extv1.NoneConverter {
			r.traits |= lacking
		}
	}
	return x
}

func (x *extension) newVersion(v extv1.CustomResourceDefinitionVersion) *resource {
	kind := schema.GroupVersionKind{Group: x.Spec.Group, Version: v.Name, Kind: x.Spec.Names.Kind}
	r := newResource(kind, x.Spec.Names.Plural, custom|hasGeneration|needsVersion)
	r.definition, r.schema, r.selectable = x.Definition, x.Schemas[v.Name], v.SelectableFields
	if x.Spec.Scope == extv1.ClusterScoped {
		r.traits |= clusterScoped
	}
	if !v.Served {
		r.traits |= unserved
	}
	if v.Subresources != nil && v.Subresources.Status != nil {
		r.traits |= hasStatus
	}
	if v.Subresources != nil && v.Subresources.Scale != nil {
		r.traits |= hasScale
		r.scale = v.Subresources.Scale
	}
	return r
}

func (x *extension) summary() CRD {
	return CRD{x.Spec.Group, x.Stored(), x.Spec.Names.Kind, x.Spec.Names.Plural, x.Spec.Scope == extv1.ClusterScoped, x}
}

// schemaless has the *extension of each CRD that was written out, so that clusters share those too.
var schemaless sync.Map

func (d CRD) extension() (*extension, error) {
	switch {
	case d.loaded != nil && d != d.loaded.summary():
		return nil, fmt.Errorf("kube: the CRD %s was changed after LoadCRDs; change its file instead", d.loaded.Name)
	case d.loaded != nil:
		return d.loaded, nil
	case d.Group == "" || d.Version == "" || d.Kind == "":
		return nil, fmt.Errorf("kube: a CRD needs a Group, a Version and a Kind, and one has %q, %q and %q", d.Group, d.Version, d.Kind)
	}
	x, ok := schemaless.Load(d)
	if !ok {
		kind := schema.GroupVersionKind{Group: d.Group, Version: d.Version, Kind: d.Kind}
		definition, err := crd.Schemaless(kind, pluralOf(kind, d.Plural), d.ClusterScoped)
		must(err)
		x, _ = schemaless.LoadOrStore(d, newExtension(definition))
	}
	return x.(*extension), nil
}

// install adds the resources of some CRDs.
func (c *Cluster) install(crds []CRD) error {
	for _, d := range crds {
		x, err := d.extension()
		if err != nil {
			return err
		}
		name := x.versions[0].name()
		if slices.ContainsFunc(c.resources, func(r *resource) bool { return r.name() == name }) {
			return fmt.Errorf("kube: %s is defined twice; to serve several versions, use LoadCRDs", name)
		}
		c.resources = append(c.resources, x.versions...)
		c.unlisted = append(c.unlisted, x)
	}
	return nil
}

// listDefinitions stores the CRDs as objects. It waits for a client to ask, since
// they are large and few do. It is no write, so nobody is told.
func (c *Cluster) listDefinitions() {
	for _, x := range c.unlisted {
		c.index(&entry{key: key{res: definitions, name: x.Name}, revision: x.object()})
	}
	c.unlisted = nil
}
