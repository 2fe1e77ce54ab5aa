package kube

import (
	"bytes"
	"slices"
	"strconv"
	"time"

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
	// tracked says that its object has managedFields. Until then, untracked has its writes.
	tracked   bool
	untracked []pastWrite

	alarm   *time.Timer // wakes its controller
	alarmAt time.Time
	counted bool // it is a finished pod, and in its Job's status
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

// insert stores an object that prepareCreate has returned.
func (c *Cluster) insert(res *resource, o object, by author) *entry {
	c.version++
	c.serial++
	c.useName(res, o)
	o.SetResourceVersion(formatVersion(c.version))
	e := &entry{key: key{res, o.GetNamespace(), o.GetName()}, requested: c.request != nil}
	e.attribute(o, by)
	e.revision = encode(o)
	e.remember(nil, by)
	c.index(e)
	c.changed(e, watch.Added, revision{})
	return e
}

func (c *Cluster) index(e *entry) {
	c.objects[e.key], c.byUID[e.GetUID()] = e, e
	c.byNamespace[e.namespace] = append(c.byNamespace[e.namespace], e)
}

func (r revision) equals(o object) bool { return bytes.Equal(marshal(o), r.json) }

// replace stores o in e, unless that would change nothing. An object that is
// being deleted goes as soon as nothing holds it. It returns what to tell the writer.
func (c *Cluster) replace(e *entry, o object, by author) revision {
	o.SetResourceVersion(e.GetResourceVersion())
	if e.equals(o) {
		return e.revision
	}
	e.attribute(o, by)
	if e.onlyTimesDiffer(o) {
		return e.revision
	}
	if o.GetDeletionTimestamp() != nil && !held(o) {
		c.remove(e)
		return encode(o)
	}
	c.version++
	o.SetResourceVersion(formatVersion(c.version))
	before := e.revision
	e.revision = encode(o)
	e.remember(before.object, by)
	c.changed(e, watch.Modified, before)
	return e.revision
}

// edit is a controller's write: it applies change to a copy of e, and stores it.
func edit[T object](c *Cluster, e *entry, change func(T)) {
	editAs(c, e, author{manager: controllerManager}, change)
}

// editStatus is edit for the status subresource.
func editStatus[T object](c *Cluster, e *entry, change func(T)) {
	editAs(c, e, author{controllerManager, "status"}, change)
}

func editAs[T object](c *Cluster, e *entry, by author, change func(T)) {
	if c.objects[e.key] == e {
		o := clone(e.object.(T))
		change(o)
		c.replace(e, o, by)
	}
}

func (c *Cluster) remove(e *entry) {
	c.version++
	before := e.revision
	e.revision = e.at(c.version)
	c.cancel(e.alarm)
	delete(c.objects, e.key)
	delete(c.byUID, e.GetUID())
	c.byNamespace[e.namespace] = slices.DeleteFunc(c.byNamespace[e.namespace], func(f *entry) bool { return f == e })
	c.changed(e, watch.Deleted, before)
}

// changed tells the watches, the node and the controllers of a write.
func (c *Cluster) changed(e *entry, how watch.EventType, before revision) {
	c.publish(event{how, c.version, e.key, e.revision, before})
	c.observe(e, how, before)
	if e.res == pods {
		c.notifyNode(e, how)
	}
	c.notifyControllers(e, how)
}
