// Package controlplane gives a test a real Kubernetes control plane of its own:
// etcd, kube-apiserver and kube-controller-manager on 127.0.0.1, with no
// containers. It has no way to reach a cluster that it did not start.
//
// The programs are looked for in the directory KUBEBUILDER_ASSETS. Without them a
// test is skipped, or fails if SHAKEDOWN_REQUIRE_CLUSTER is 1.
package controlplane

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const (
	loopback = "127.0.0.1"
	// patience is for a machine that is busy with other work. Nothing waits it out.
	patience = 3 * time.Minute
)

// A Plane is a running control plane.
type Plane struct {
	// Config and Client may do anything.
	Config *rest.Config
	Client kubernetes.Interface
	// Kubeconfig is the path of a file that holds Config under the name Context.
	// It has no current context.
	Kubeconfig, Context string

	servers envtest.ControlPlane
}

// Start starts a control plane, which is stopped when t ends.
func Start(t *testing.T) *Plane {
	t.Helper()
	return start(t, false)
}

// StartComplete is Start with the controllers of all that chaos/internal/clustersuite checks. It
// also refuses a pod whose service account is missing, as a new namespace's is at first.
func StartComplete(t *testing.T) *Plane {
	t.Helper()
	return start(t, true)
}

func start(t *testing.T, complete bool) *Plane {
	t.Helper()
	dir := t.TempDir()
	etcd, api, manager := tether(t, dir, "etcd"), tether(t, dir, "kube-apiserver"), tether(t, dir, "kube-controller-manager")
	etcdLog, apiLog := logFile(t, etcd), logFile(t, api)

	p := &Plane{Context: "loopback"}
	p.servers.Etcd = &envtest.Etcd{Path: etcd, DataDir: t.TempDir(), Out: etcdLog, Err: etcdLog, StartTimeout: patience}
	p.servers.APIServer = &envtest.APIServer{
		Path: api, CertDir: t.TempDir(), Out: apiLog, Err: apiLog, StartTimeout: patience,
		// Left to stop by itself, it would serve its open watches for another minute.
		StopTimeout: time.Millisecond,
	}
	p.servers.APIServer.Configure().
		Set("bind-address", loopback).Set("advertise-address", loopback).
		Set("endpoint-reconciler-type", "none").
		// The watch cache streams a list only from etcd 3.4.31 on, which conda-forge
		// lacks. Without the cache any etcd will do, and one kind is enough to show it.
		Set("watch-cache-sizes", "configmaps#0")
	// Those that look after nodes are left out, since there are none.
	controllers := "namespace,garbagecollector,deployment,replicaset,resourcequota,serviceaccount"
	if complete {
		controllers += ",statefulset,job,ttl-after-finished,endpoint,endpointslice,persistentvolume-binder,pvc-protection,pv-protection"
		p.servers.APIServer.Configure().Disable("disable-admission-plugins")
	}
	t.Cleanup(func() {
		p.StopAPIServer()
		if err := p.servers.Etcd.Stop(); err != nil {
			t.Logf("stopping etcd: %v", err)
		}
	})
	if err := p.servers.Start(); err != nil {
		t.Fatalf("starting the control plane: %v\n%s%s", err, logTail(etcd), logTail(api))
	}

	var err error
	p.Config, p.Kubeconfig = p.addUser(t, envtest.User{Name: "admin", Groups: []string{"system:masters"}})
	p.Client, err = kubernetes.NewForConfig(p.Config)
	check(t, err)
	p.startControllers(t, manager, controllers)
	return p
}

// StopAPIServer kills the API server, for good.
func (p *Plane) StopAPIServer() {
	_ = p.servers.APIServer.Stop() // it reports that it had to kill
}

// KubeconfigFor returns the path of a file like Kubeconfig, for a user who may do
// only what RBAC grants to that name.
func (p *Plane) KubeconfigFor(t *testing.T, user string) string {
	t.Helper()
	_, path := p.addUser(t, envtest.User{Name: user})
	return path
}

func (p *Plane) addUser(t *testing.T, user envtest.User) (config *rest.Config, kubeconfig string) {
	t.Helper()
	added, err := p.servers.AddUser(user, &rest.Config{QPS: -1})
	check(t, err)
	config, kubeconfig = added.Config(), filepath.Join(t.TempDir(), "kubeconfig")
	check(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:  map[string]*clientcmdapi.Cluster{p.Context: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{user.Name: {ClientCertificateData: config.CertData, ClientKeyData: config.KeyData}},
		Contexts:  map[string]*clientcmdapi.Context{p.Context: {Cluster: p.Context, AuthInfo: user.Name}},
	}, kubeconfig))
	return config, kubeconfig
}

func (p *Plane) startControllers(t *testing.T, path, controllers string) {
	t.Helper()
	// It has no flag to choose a context.
	config, err := clientcmd.LoadFromFile(p.Kubeconfig)
	check(t, err)
	config.CurrentContext = p.Context
	check(t, clientcmd.WriteToFile(*config, path+".kubeconfig"))
	cmd := exec.Command(path, "--kubeconfig="+path+".kubeconfig",
		"--controllers="+controllers,
		// It would make its default folder, outside the test's.
		"--flex-volume-plugin-dir="+t.TempDir(),
		"--secure-port=0", "--leader-elect=false", "--kube-api-qps=200", "--kube-api-burst=400")
	cmd.Stderr = logFile(t, path)
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended already
		_ = cmd.Wait()
	})
	err = wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
		_, err := p.Client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{})
		return err == nil, nil
	})
	if err != nil {
		t.Fatalf("the controllers made no service account: %v\n%s", err, logTail(path))
	}
}

func logFile(t *testing.T, program string) io.Writer {
	t.Helper()
	f, err := os.Create(program + ".log")
	check(t, err)
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func logTail(program string) string {
	text, _ := os.ReadFile(program + ".log") // it only adds to an error
	return filepath.Base(program) + " said:\n" + string(text[max(0, len(text)-2000):])
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
