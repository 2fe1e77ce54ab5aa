package kube

import (
	"bytes"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"
)

type key struct {
	res             *resource
	namespace, name string
}

// A revision is an object as one write left it. It is never changed, so it can
// be shared with watches and read without the mutex.
type revision struct {
	object
	json []byte
}

// An entry is a stored object, from its creation to its removal.
type entry struct {
	key
	revision
	// requested says that a client created it, and not one of the cluster's controllers.
	requested bool
}

func encode(o object) revision { return revision{o, marshal(o)} }

// at returns a copy of r that has another resource version.
func (r revision) at(version uint64) revision {
	o := clone(r.object)
	o.SetResourceVersion(formatVersion(version))
	return encode(o)
}

func formatVersion(v uint64) string { return strconv.FormatUint(v, 10) }

func (c *Cluster) get(k key) (*entry, error) {
	if e := c.objects[k]; e != nil {
		return e, nil
	}
	return nil, apierrors.NewNotFound(k.res.name(), k.name)
}

// all returns the objects of one resource in a namespace, oldest first.
func (c *Cluster) all(res *resource, namespace string) []*entry {
	var found []*entry
	for _, e := range c.byNamespace[namespace] {
		if e.res == res {
			found = append(found, e)
		}
	}
	return found
}

func (c *Cluster) insert(res *resource, o object) *entry {
	c.version++
	o.SetResourceVersion(formatVersion(c.version))
	e := &entry{key{res, o.GetNamespace(), o.GetName()}, encode(o), c.request != nil}
	c.objects[e.key], c.byUID[o.GetUID()] = e, e
	c.byNamespace[e.namespace] = append(c.byNamespace[e.namespace], e)
	c.changed(e, watch.Added, revision{})
	return e
}

// replace stores o in e, unless that would change nothing. An object that is
// being deleted goes as soon as nothing holds it.
func (c *Cluster) replace(e *entry, o object) {
	o.SetResourceVersion(e.GetResourceVersion())
	if bytes.Equal(encode(o).json, e.json) {
		return
	}
	if o.GetDeletionTimestamp() != nil && !held(o) {
		c.remove(e)
		return
	}
	c.version++
	o.SetResourceVersion(formatVersion(c.version))
	before := e.revision
	e.revision = encode(o)
	c.changed(e, watch.Modified, before)
}

// edit is a controller's write: it applies change to a copy of e, and stores it.
func edit[T object](c *Cluster, e *entry, change func(T)) {
	if c.objects[e.key] == e {
		o := clone(e.object.(T))
		change(o)
		c.replace(e, o)
	}
}

func (c *Cluster) remove(e *entry) {
	c.version++
	before := e.revision
	e.revision = e.at(c.version)
	delete(c.objects, e.key)
	delete(c.byUID, e.GetUID())
	c.byNamespace[e.namespace] = slices.DeleteFunc(c.byNamespace[e.namespace], func(f *entry) bool { return f == e })
	c.changed(e, watch.Deleted, before)
}

// changed tells the watches, the node and the controllers of a write.
func (c *Cluster) changed(e *entry, how watch.EventType, before revision) {
	c.publish(event{how, c.version, *e, before})
	c.observe(e, how, before)
	if e.res == pods {
		c.notifyNode(e, how)
	}
	c.notifyControllers(e, how)
}
