package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	_ "k8s.io/client-go/plugin/pkg/client/auth" // the providers that kubectl knows, such as oidc
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// clusterOf never falls back on the current context, or on the cluster of the pod
// that the command runs in.
func clusterOf(kubeconfig, name string) (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = kubeconfig, nil
	config, err := rules.Load()
	if err != nil {
		return nil, fmt.Errorf("cannot read the kubeconfig: %w", err)
	}
	files := strings.Join(rules.GetLoadingPrecedence(), ", ")
	switch chosen := config.Contexts[name]; {
	case len(config.Contexts) == 0:
		return nil, fmt.Errorf("there is no context %q, nor any other, in %s; give --kubeconfig or set KUBECONFIG", name, files)
	case chosen == nil:
		return nil, fmt.Errorf("there is no context %q in %s; want one of %s", name, files, strings.Join(slices.Sorted(maps.Keys(config.Contexts)), ", "))
	case config.Clusters[chosen.Cluster] == nil:
		return nil, fmt.Errorf("the context %q names the cluster %q, which is not in %s", name, chosen.Cluster, files)
	}
	cluster, err := clientcmd.NewNonInteractiveClientConfig(*config, name, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("cannot use the context %q: %w", name, err)
	}
	return cluster, nil
}
