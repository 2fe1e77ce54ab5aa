package chaos

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/store/scratch"
)

// A process finds the cluster as it would in a pod, or through a kubeconfig.
const (
	apiHost    = "kubernetes.invalid"
	accountDir = "/var/run/secrets/kubernetes.io/serviceaccount/"
)

var (
	accountEnv = map[string]string{
		"KUBECONFIG": accountDir + "kubeconfig", "KUBERNETES_SERVICE_HOST": apiHost, "KUBERNETES_SERVICE_PORT": "443",
	}
	accountFiles = map[string]string{
		"namespace": "default",
		"token":     "simulated",
		"kubeconfig": `{"apiVersion": "v1", "kind": "Config", "current-context": "simulated",
"clusters": [{"name": "simulated", "cluster": {"server": "http://` + apiHost + `"}}],
"contexts": [{"name": "simulated", "context": {"cluster": "simulated"}}]}`,
	}
	homeConfig = filepath.Join(".kube", "config")
	sweepOnce  = sync.OnceFunc(func() { scratch.Sweep("") })
)

// Getenv returns the variables that lead to the cluster.
func (*instance) Getenv(key string) (value string, set bool) {
	value, set = accountEnv[key]
	return value, set
}

// Path puts the files that lead to the cluster in place of the machine's.
func (in *instance) Path(name string) string {
	file, ours := strings.CutPrefix(name, accountDir)
	if strings.HasSuffix(name, homeConfig) {
		file, ours = "kubeconfig", true
	}
	if !ours {
		return name
	}
	if sched.HasEnded(&in.process) {
		return os.DevNull
	}
	w := in.world
	w.accountOnce.Do(func() {
		var err error
		if w.account, err = writeAccount(); err != nil {
			w.run.Doubt("its service account cannot be written: %v", err)
		}
	})
	if w.account == nil {
		return os.DevNull
	}
	return filepath.Join(w.account.Path, file)
}

func writeAccount() (*scratch.Dir, error) {
	sweepOnce()
	dir, err := scratch.New("")
	if err != nil {
		return nil, err
	}
	for name, text := range accountFiles {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir.Path, name), []byte(text), 0o600))
	}
	return dir, err
}
