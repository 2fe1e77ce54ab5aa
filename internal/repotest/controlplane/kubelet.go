package controlplane

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	informersv1 "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

// PodPort is where every pod listens.
const PodPort = 8888

// RunPods stands in for a kubelet until t ends. Each pod gets a loopback address
// of its own, is served there by what serve returns for it, and is then marked
// Ready. Its connections are cut when it is deleted. Run one at a time.
func (p *Plane) RunPods(t *testing.T, serve func(*corev1.Pod) http.Handler) {
	t.Helper()
	k := &kubelet{
		t: t, client: p.Client, serve: serve, servers: map[types.UID]*http.Server{},
		// A random block keeps clear of other tests on the same machine.
		last: netip.AddrFrom4([4]byte{127, byte(1 + rand.N(250)), byte(rand.N(256)), 0}),
	}
	informer := informersv1.NewPodInformer(p.Client, metav1.NamespaceAll, 0, nil)
	_, err := informer.AddEventHandler(k)
	check(t, err)
	k.running.Go(func() {
		informer.RunWithContext(t.Context())
		for uid := range k.servers {
			k.stop(uid)
		}
	})
	t.Cleanup(k.running.Wait)
}

// A kubelet gets the informer's events, which come one at a time.
type kubelet struct {
	t       *testing.T
	client  kubernetes.Interface
	serve   func(*corev1.Pod) http.Handler
	last    netip.Addr
	servers map[types.UID]*http.Server
	running sync.WaitGroup
}

func (k *kubelet) OnAdd(obj any, _ bool) {
	if pod := obj.(*corev1.Pod); pod.DeletionTimestamp == nil {
		k.start(pod)
	}
}

func (k *kubelet) OnUpdate(before, after any) {
	old, pod := before.(*corev1.Pod), after.(*corev1.Pod)
	if old.UID != pod.UID || pod.DeletionTimestamp != nil {
		k.stop(old.UID)
		k.OnAdd(pod, false)
	}
}

func (k *kubelet) OnDelete(obj any) {
	if missed, ok := obj.(cache.DeletedFinalStateUnknown); ok {
		obj = missed.Obj
	}
	k.stop(obj.(*corev1.Pod).UID)
}

func (k *kubelet) start(pod *corev1.Pod) {
	listener, err := k.listen()
	if err != nil {
		k.t.Errorf("pod %s/%s has no address: %v", pod.Namespace, pod.Name, err)
		return
	}
	server, ip := &http.Server{Handler: k.serve(pod)}, k.last
	k.servers[pod.UID] = server
	k.running.Go(func() { _ = server.Serve(listener) }) // it ends when it is closed
	k.running.Go(func() { k.markReady(k.t.Context(), pod, ip) })
}

func (k *kubelet) listen() (listener net.Listener, err error) {
	for range 256 {
		k.last = k.last.Next()
		if listener, err = net.Listen("tcp", net.JoinHostPort(k.last.String(), strconv.Itoa(PodPort))); err == nil {
			break
		}
	}
	return listener, err
}

func (k *kubelet) markReady(ctx context.Context, pod *corev1.Pod, ip netip.Addr) {
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q},"status":{"phase":"Running","podIP":%[2]q,"podIPs":[{"ip":%[2]q}],
		"conditions":[{"type":"Ready","status":"True"}]}}`, pod.UID, ip)
	for ctx.Err() == nil {
		_, err := k.client.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
		// The UID is invalid if another pod has taken the name.
		if err == nil || apierrors.IsNotFound(err) || apierrors.IsInvalid(err) {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (k *kubelet) stop(uid types.UID) {
	if server := k.servers[uid]; server != nil {
		_ = server.Close() // nothing more can be done about it
		delete(k.servers, uid)
	}
}
