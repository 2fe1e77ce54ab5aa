package scaffold

import (
	"bytes"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
)

// Operator is the kind that tests a project's own main, and has no stand-in.
const Operator = "operator"

// A project is what a template needs to know of a kubebuilder layout.
type project struct {
	// CRDs and Samples are folders, relative to the package main.
	CRDs, Samples string
	// WebhookConfigs is the file that tells a cluster of its webhooks, if it has one.
	WebhookConfigs           string
	LeaderElection, Webhooks bool
}

// mainDir returns where kubebuilder has put the main of the module in root: cmd, or in its
// earlier layouts the root itself.
func mainDir(root string) string {
	if cmd := filepath.Join(root, "cmd"); exists(filepath.Join(cmd, "main.go")) {
		return cmd
	}
	return root
}

// readProject looks for the folder config beside the package main in dir, or above it.
func readProject(dir string) (p project, err error) {
	pkg, err := build.ImportDir(dir, 0)
	if err != nil || !pkg.IsCommand() {
		return p, fmt.Errorf("%s holds no package main; name the directory that has the operator's", dir)
	}
	for _, name := range pkg.GoFiles {
		source, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return p, err
		}
		p.LeaderElection = p.LeaderElection || bytes.Contains(source, []byte(`"leader-elect"`))
		p.Webhooks = p.Webhooks || bytes.Contains(source, []byte(`"ENABLE_WEBHOOKS"`))
	}
	if p.CRDs, err = folderNear(dir, "config/crd/bases", "run make manifests to write its CRDs there"); err != nil {
		return p, err
	}
	p.WebhookConfigs, _ = folderNear(dir, "config/webhook/manifests.yaml", "") // few have any
	p.Samples, err = folderNear(dir, "config/samples", "put a resource there for it to act on")
	return p, err
}

func folderNear(dir, folder, advice string) (string, error) {
	above, ok := nearest(dir, filepath.FromSlash(folder))
	if !ok {
		return "", fmt.Errorf("the operator in %s has no folder %s; %s", dir, folder, advice)
	}
	path, err := filepath.Rel(dir, filepath.Join(above, folder))
	return filepath.ToSlash(path), err
}
