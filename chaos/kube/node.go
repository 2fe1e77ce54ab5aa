package kube

import (
	"net/http"
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

const (
	nodeName   = "node"
	nodeIP     = "192.0.2.2"
	startDelay = time.Second
	// stopDelay is how long a deleted pod goes on serving, unless its grace period is zero.
	stopDelay = time.Second
	// jobDuration is how long the pod of a Job runs before it succeeds.
	jobDuration = 3 * time.Second
)

// A Pod identifies a pod. Its IP is its own for good, and appears in its status
// once it has started.
type Pod struct {
	Namespace, Name, IP string
	UID                 types.UID
}

// A process is a pod as the node sees it.
type process struct {
	Pod
	entry    *entry
	blocked  bool        // its delay is over, but it needs something that is missing
	starting bool        // nothing holds it back any more
	stopping bool        // it has been deleted, or has finished
	timer    *time.Timer // to start it, to finish it, or to stop it
	stop     func()      // its server, if it has one
}

func (p *process) halt() {
	if p.stop != nil {
		p.stop()
		p.stop = nil
	}
}

// Pods returns the pods of all namespaces, oldest first, whether or not they have
// started. It leaves out those that are Terminating or have finished.
func (c *Cluster) Pods() []Pod {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := make([]Pod, 0, len(c.running))
	for _, p := range c.running {
		if !p.stopping {
			found = append(found, p.Pod)
		}
	}
	return found
}

// KillPod stops a pod's server at once and deletes the pod, if it is still there.
func (c *Cluster) KillPod(pod Pod) {
	c.mu.Lock()
	defer c.unlock()
	if e := c.byUID[pod.UID]; e != nil && e.res == pods {
		c.kill(e)
	}
}

func (c *Cluster) kill(e *entry) {
	c.delete(e, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0))})
}

// StartPods starts every pod that is still waiting, unless it needs an object that is missing.
func (c *Cluster) StartPods() {
	c.mu.Lock()
	defer c.unlock()
	for _, p := range c.running {
		c.start(p)
	}
}

func (c *Cluster) notifyNode(e *entry, how watch.EventType) {
	pod := e.object.(*corev1.Pod)
	if how == watch.Added {
		c.schedule(e, pod)
		return
	}
	i := slices.IndexFunc(c.running, func(p *process) bool { return p.entry == e })
	if i < 0 {
		return
	}
	switch p, grace := c.running[i], pod.DeletionGracePeriodSeconds; {
	case how == watch.Deleted || finished(pod) || grace != nil && *grace == 0:
		p.stopping = true
		p.halt()
		c.cancel(p.timer)
		c.running = slices.Delete(c.running, i, i+1)
		if how != watch.Deleted && grace != nil && *grace > 0 {
			c.after(0, func() { c.kill(e) })
		}
	case grace != nil && !p.stopping:
		p.stopping = true
		c.cancel(p.timer)
		p.timer = c.after(stopDelay, func() { c.kill(e) })
	}
}

func (c *Cluster) schedule(e *entry, pod *corev1.Pod) {
	c.addresses++
	n := c.addresses
	ip := netip.AddrFrom4([4]byte{10, byte(n >> 16), byte(n >> 8), byte(n)})
	p := &process{Pod: Pod{pod.Namespace, pod.Name, ip.String(), pod.UID}, entry: e}
	c.running = append(c.running, p)
	c.unlocked = append(c.unlocked, func() {
		delay := startDelay
		if c.opts.StartDelay != nil {
			delay = c.opts.StartDelay(pod.DeepCopy())
		}
		c.mu.Lock()
		defer c.unlock()
		if delay >= 0 && !p.starting && !p.stopping {
			p.timer = c.after(delay, func() { c.start(p) })
		}
	})
}

// start has a pod serve, and only then says that it is Ready.
func (c *Cluster) start(p *process) {
	if p.starting || p.stopping {
		return
	}
	c.cancel(p.timer)
	if obstacle := c.obstacle(p.entry.object.(*corev1.Pod)); obstacle != nil {
		p.blocked = true
		editStatus(c, p.entry, func(pod *corev1.Pod) { markWaiting(pod, obstacle) })
		return
	}
	p.blocked, p.starting = false, true
	pod := clone(p.entry.object.(*corev1.Pod))
	p.markRunning(pod)
	c.unlocked = append(c.unlocked, func() {
		var server http.Handler
		if c.opts.Serve != nil && c.opts.Network != nil {
			server = c.opts.Serve(pod)
		}
		c.mu.Lock()
		defer c.unlock()
		if p.stopping || c.closed {
			return
		}
		if server != nil {
			p.stop = c.opts.Network.Serve(p.IP, server)
		}
		editStatus(c, p.entry, p.markRunning)
		if owner := metav1.GetControllerOfNoCopy(p.entry.object); owner != nil && owner.Kind == jobs.Kind {
			p.timer = c.after(jobDuration, func() { editStatus(c, p.entry, markSucceeded) })
		}
	})
}

func (c *Cluster) retryBlocked(namespace string) {
	for _, p := range c.running {
		if p.blocked && p.Namespace == namespace {
			c.start(p)
		}
	}
}

// addNode stores the Node, which is there to be read: pods run whatever becomes of it.
func (c *Cluster) addNode() {
	c.mu.Lock()
	defer c.unlock()
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{
		Name: nodeName, Labels: map[string]string{corev1.LabelHostname: nodeName, corev1.LabelOSStable: "linux"},
	}}
	_, err := c.prepareCreate(nodes, node)
	must(err)
	node.Status = corev1.NodeStatus{
		Addresses:  []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: nodeIP}, {Type: corev1.NodeHostName, Address: nodeName}},
		Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady"}},
	}
	c.insert(nodes, node, author{manager: "kubelet"})
}
