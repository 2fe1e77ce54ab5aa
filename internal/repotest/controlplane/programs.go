package controlplane

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
)

const howToGet = `To get it, on Linux:
    micromamba create --yes --prefix ~/k8s --channel conda-forge kubernetes-server=1.34 etcd
    GOBIN=~/k8s/bin go install sigs.k8s.io/controller-tools/cmd/controller-gen@` + generatorVersion + `
    export KUBEBUILDER_ASSETS=~/k8s/bin`

var announce sync.Once

// program returns the path of one of the programs, or ends the test.
func program(t *testing.T, name string) string {
	t.Helper()
	assets := os.Getenv("KUBEBUILDER_ASSETS")
	path, err := filepath.Abs(filepath.Join(assets, name))
	check(t, err)
	if _, err := exec.LookPath(path); assets != "" && err == nil {
		return path
	}
	why := fmt.Sprintf("%s needs a real control plane, and KUBEBUILDER_ASSETS=%q has no %s. %s", t.Name(), assets, name, howToGet)
	if os.Getenv("SHAKEDOWN_REQUIRE_CLUSTER") == "1" {
		t.Fatal(why)
	}
	if !testing.Verbose() {
		announce.Do(func() { tellTerminal("skipped: " + why) })
	}
	t.Skip(why)
	return ""
}

// tellTerminal gets past go test, which hides all that a passing package prints.
func tellTerminal(text string) {
	if tty, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
		fmt.Fprintln(tty, text)
		_ = tty.Close()
	}
}

// tetherScript becomes the program, and leaves a watcher that kills it if the test
// binary ends first. One that panics, times out or is interrupted runs no cleanup.
const tetherScript = `#!/bin/sh
(while kill -0 $$; do kill -0 $PPID || kill -KILL $$; sleep 1; done) >/dev/null 2>&1 &
exec "${0%.sh}" "$@"
`

// tether returns a command in dir that runs the program for no longer than this process lives.
func tether(t *testing.T, dir, name string) string {
	t.Helper()
	link := filepath.Join(dir, name)
	check(t, os.Symlink(program(t, name), link))
	// A child forked meanwhile would hold the script open, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	check(t, os.WriteFile(link+".sh", []byte(tetherScript), 0o700))
	return link + ".sh"
}
