package chaos_test

import (
	"context"
	"fmt"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shakedown/shakedown/chaos"
)

// An experiment says how to start a service, and how to call it. The test is
//
//	func TestLookup(t *testing.T) { chaos.Check(t, lookup) }
func Example() {
	lookup := chaos.Experiment{
		Name: "lookup",
		Start: func(_ context.Context, env *chaos.Env) (http.Handler, error) {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if _, err := env.Kube.CoreV1().Namespaces().Get(r.Context(), r.URL.Path[1:], metav1.GetOptions{}); err != nil {
					http.Error(w, err.Error(), http.StatusBadGateway)
				}
			}), nil
		},
		Work: func(ctx context.Context, env *chaos.Env, namespace string) error {
			req, err := http.NewRequestWithContext(ctx, http.MethodGet, env.URL+"/"+namespace, nil)
			if err != nil {
				return err
			}
			resp, err := env.HTTP.Do(req)
			if err != nil {
				return err
			}
			if err = resp.Body.Close(); resp.StatusCode != http.StatusOK {
				return fmt.Errorf("got %s, want 200", resp.Status)
			}
			return err
		},
	}

	spec, err := lookup.Spec()
	if err != nil {
		panic(err)
	}
	fmt.Println("Check begins with", spec.Invariants[0].Name)
	// Output: Check begins with service.steady-state
}
