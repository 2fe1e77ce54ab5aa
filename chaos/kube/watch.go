package kube

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"
)

// maxHistory is how many of the latest writes a watch can always resume across.
const maxHistory = 1000

// An event is one write.
type event struct {
	how     watch.EventType
	version uint64
	key
	after  revision
	before revision // zero for a creation
}

// A watcher is an open watch. It has no goroutine: writes add to its body.
type watcher struct {
	filter
	in    *call
	body  *pipe
	held  []event // by LagWatches
	timer *time.Timer
}

// DropWatches ends every open watch, and returns how many there were. With
// expire, a client that tries to resume gets 410 Gone, and has to list again.
func (c *Cluster) DropWatches(expire bool) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if expire {
		c.version++
		c.compacted, c.history = c.version, nil
	}
	return c.endWatches()
}

// Watches counts the open watches that are scoped to a namespace, or with "",
// those that are not scoped to any.
func (c *Cluster) Watches(namespace string) (n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, w := range c.openWatches() {
		if w.namespace == namespace {
			n++
		}
	}
	return n
}

// openWatches forgets the watches that have ended, and returns the rest.
func (c *Cluster) openWatches() []*watcher {
	c.watches = slices.DeleteFunc(c.watches, func(w *watcher) bool {
		ended := w.body.ended()
		if ended {
			c.cancel(w.timer)
		}
		return ended
	})
	return c.watches
}

func (c *Cluster) endWatches() int {
	open := c.openWatches()
	for _, w := range open {
		w.body.end(io.EOF)
	}
	return len(open)
}

func (c *Cluster) publish(ev event) {
	if len(c.history) == 2*maxHistory {
		c.compacted = c.history[maxHistory-1].version
		c.history = slices.Delete(c.history, 0, maxHistory)
	}
	c.history = append(c.history, ev)
	for _, w := range c.watches {
		c.offer(w, ev)
	}
}

func (c *Cluster) offer(w *watcher, ev event) {
	switch {
	case w.res != ev.res:
	case c.lagging(w.res):
		w.held = append(w.held, ev)
	default:
		w.deliver(ev)
	}
}

// deliver sends an event as the filter makes it look: an object that starts to
// match is added, and one that stops is deleted, in the last state that matched.
func (w *watcher) deliver(ev event) {
	was, is := w.matches(ev.before.object), ev.how != watch.Deleted && w.matches(ev.after.object)
	switch {
	case was && is:
		w.send(watch.Modified, w.in.render(ev.after))
	case is:
		w.send(watch.Added, w.in.render(ev.after))
	case was:
		w.send(watch.Deleted, w.in.render(ev.before.at(ev.version)))
	}
}

func (w *watcher) send(how watch.EventType, object []byte) {
	w.body.write(fmt.Appendf(nil, "{\"type\":%q,\"object\":%s}\n", how, object))
}

func (w *watcher) bookmark(version uint64, annotations map[string]string) {
	o := w.in.served.empty()
	o.SetResourceVersion(formatVersion(version))
	o.SetAnnotations(annotations)
	w.send(watch.Bookmark, w.in.render(encode(o)))
}

func (c *Cluster) serveWatch(in *call) (*http.Response, error) {
	opts, f, err := in.listOptions()
	if err != nil {
		return nil, err
	}
	from, err := c.parseVersion(opts.ResourceVersion)
	if err != nil {
		return nil, err
	}
	if (opts.SendInitialEvents != nil) != (opts.ResourceVersionMatch == metav1.ResourceVersionMatchNotOlderThan) {
		return nil, failure(http.StatusUnprocessableEntity, metav1.StatusReasonInvalid,
			"a watch must set both sendInitialEvents and resourceVersionMatch=NotOlderThan, or neither")
	}
	if opts.SendInitialEvents != nil && c.lags[in.res.plural].stale {
		return nil, failure(http.StatusUnprocessableEntity, metav1.StatusReasonInvalid,
			"sendInitialEvents is forbidden for watch unless the WatchList feature gate is enabled")
	}
	w := &watcher{filter: f, in: in, body: newPipe(in.req.Context(), nil)}
	c.watches = append(c.openWatches(), w)
	c.catchUp(w, from, opts)
	if seconds := ptr.Deref(opts.TimeoutSeconds, 0); seconds > 0 {
		w.timer = c.after(time.Duration(seconds)*time.Second, func() {
			if opts.AllowWatchBookmarks && len(w.held) == 0 {
				w.bookmark(c.version, nil)
			}
			w.body.end(io.EOF)
		})
	}
	return stream(http.StatusOK, w.body), nil
}

// catchUp sends a new watch what came before it.
func (c *Cluster) catchUp(w *watcher, from uint64, opts metav1.ListOptions) {
	switch {
	case ptr.Deref(opts.SendInitialEvents, from == 0):
		for _, e := range c.matching(w.filter) {
			w.send(watch.Added, w.in.render(e.revision))
		}
		if opts.SendInitialEvents != nil && opts.AllowWatchBookmarks {
			w.bookmark(c.version, map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		}
	case from == 0:
	case from < c.compacted:
		w.send(watch.Error, marshal(statusOf(apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", from, c.compacted)))))
		w.body.end(io.EOF)
	default:
		for _, ev := range c.history {
			if ev.version > from {
				c.offer(w, ev)
			}
		}
	}
}
