package clustersuite

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

// expect reads events such as "ADDED a". The bookmark that ends the initial
// events is "BOOKMARK", and the others are skipped.
func (p *probe) expect(w watch.Interface, events ...string) {
	for len(events) > 0 {
		event, open := <-w.ResultChan() // It closes when p.ctx ends.
		want(open && event.Type != watch.Error, "the watch ended with %v, want %s", event.Object, events[0])
		o := must(meta.Accessor(event.Object))
		if event.Type == watch.Bookmark && o.GetAnnotations()[metav1.InitialEventsAnnotationKey] != "true" {
			continue
		}
		got := strings.TrimSpace(fmt.Sprint(event.Type, " ", o.GetName()))
		want(got == events[0], "got the event %s, want %s", got, events[0])
		events = events[1:]
	}
}

func watchSelector(p *probe) {
	p.add(named("a"))
	w := must(p.configMaps.Watch(p.ctx, ours))
	defer w.Stop()
	p.expect(w, "ADDED a")
	p.add(metav1.ObjectMeta{Name: "other"})
	for _, patch := range []string{`{"data":{"k":"v"}}`, `{"metadata":{"labels":{"suite":"no"}}}`, `{"metadata":{"labels":{"suite":"yes"}}}`} {
		must(p.patch("a", types.MergePatchType, patch))
	}
	ok(p.configMaps.Delete(p.ctx, "a", remove))
	p.expect(w, "MODIFIED a", "DELETED a", "ADDED a", "DELETED a")
}

func watchResume(p *probe) {
	p.add(named("a"))
	opts := ours
	opts.ResourceVersion = must(p.configMaps.List(p.ctx, ours)).ResourceVersion
	ok(p.configMaps.Delete(p.ctx, "a", remove))
	p.add(named("b"))
	w := must(p.configMaps.Watch(p.ctx, opts))
	defer w.Stop()
	p.expect(w, "DELETED a", "ADDED b")
}

func watchList(p *probe) {
	p.add(named("a"))
	opts := ours
	opts.SendInitialEvents, opts.AllowWatchBookmarks, opts.ResourceVersionMatch = new(true), true, metav1.ResourceVersionMatchNotOlderThan
	w := must(p.configMaps.Watch(p.ctx, opts))
	defer w.Stop()
	p.expect(w, "ADDED a", "BOOKMARK")
	p.add(named("b"))
	p.expect(w, "ADDED b")
}
