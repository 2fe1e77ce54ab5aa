package kube

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/watch"
)

// A controller looks after the objects of one resource.
type controller struct {
	res  *resource
	sync func(*Cluster, *entry)
	// inputs are the other resources whose writes may give it work.
	inputs []*resource
}

// podInputs are pods, and whatever can let a pod that was refused be made.
var podInputs = []*resource{pods, quotas, serviceAccounts}

// controllers is filled in by init, since their writes lead back to it.
var controllers []controller

func init() {
	controllers = []controller{
		{volumes, (*Cluster).syncVolume, nil},
		{claims, (*Cluster).syncClaim, []*resource{pods, volumes}},
		{replicaSets, (*Cluster).syncReplicaSet, podInputs},
		{deployments, (*Cluster).syncDeployment, []*resource{replicaSets, pods}},
		{statefulSets, (*Cluster).syncStatefulSet, append([]*resource{claims, controllerRevisions}, podInputs...)},
		{daemonSets, (*Cluster).syncDaemonSet, podInputs},
		{jobs, (*Cluster).syncJob, podInputs},
		{services, (*Cluster).syncService, []*resource{pods, endpoints, endpointSlices}},
		{endpoints, (*Cluster).dropEndpoints, []*resource{services}},
		{quotas, (*Cluster).syncQuota, []*resource{pods}},
	}
}

// A backlog is what the controllers have yet to see in one namespace.
type backlog struct {
	namespace string
	written   []*resource
	// collect says that an object may have lost its owner, or its last dependent.
	collect bool
}

// notifyControllers queues the work that a write may have made.
func (c *Cluster) notifyControllers(e *entry, how watch.EventType) {
	going, owned := how == watch.Deleted || e.GetDeletionTimestamp() != nil, len(e.GetOwnerReferences()) > 0
	c.queue(e.namespace, e.res, going || owned)
	if e.res == namespaces && how == watch.Added {
		c.queue(e.name, serviceAccounts, false)
	}
	if e.res == volumes || going && e.res.is(clusterScoped) { // It may have claims or dependents anywhere.
		for _, ns := range c.all(namespaces, "") {
			c.queue(ns.name, e.res, going)
		}
	}
	if going && owned { // A cluster-scoped owner may be waiting for it.
		c.queue("", e.res, true)
	}
	if going && e.res == claims {
		c.queue("", volumes, false)
	}
}

func (c *Cluster) queue(namespace string, written *resource, collect bool) {
	i := slices.IndexFunc(c.backlogs, func(b backlog) bool { return b.namespace == namespace })
	if i < 0 {
		i = len(c.backlogs)
		c.backlogs = append(c.backlogs, backlog{namespace: namespace})
	}
	b := &c.backlogs[i]
	b.collect = b.collect || collect
	if !slices.Contains(b.written, written) {
		b.written = append(b.written, written)
	}
}

// settle runs the controllers until they have nothing left to do. They run as
// part of the write that provokes them, so they need no goroutine, and act in
// the same order every time.
func (c *Cluster) settle() {
	for len(c.backlogs) > 0 && !c.closed {
		b := c.backlogs[0]
		c.backlogs = c.backlogs[1:]
		if b.collect {
			c.collectGarbage(b.namespace)
		}
		c.emptyNamespace(b.namespace)
		if slices.Contains(b.written, serviceAccounts) {
			c.addDefaultAccount(b.namespace)
		}
		for _, ctl := range controllers {
			if slices.ContainsFunc(b.written, func(r *resource) bool { return r == ctl.res || slices.Contains(ctl.inputs, r) }) {
				for _, e := range c.all(ctl.res, b.namespace) {
					ctl.sync(c, e)
				}
			}
		}
		c.retryBlocked(b.namespace)
	}
}

// tryCreate is a controller's create, which returns nil if it is refused. Whatever
// ends the refusal is a write that brings the controller back.
func (c *Cluster) tryCreate(res *resource, o object) *entry {
	e, _ := c.create(res, o)
	return e
}

// reached reports whether a time has come. If not, it has e's controller woken then.
func (c *Cluster) reached(e *entry, at time.Time) bool {
	if time.Now().Before(at) {
		c.wake(e, at)
		return false
	}
	return true
}

// wake has e's controller run at a time, unless it is to run sooner, and will then ask again.
func (c *Cluster) wake(e *entry, at time.Time) {
	if e.alarm != nil && !at.Before(e.alarmAt) {
		return
	}
	c.cancel(e.alarm)
	e.alarmAt = at
	e.alarm = c.after(time.Until(at), func() {
		e.alarm = nil
		c.queue(e.namespace, e.res, false)
	})
}
