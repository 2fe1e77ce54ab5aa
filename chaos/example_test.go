package chaos_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/props"
)

// An experiment says how to start a service, and how to call it.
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
			err = resp.Body.Close()
			if resp.StatusCode != http.StatusOK {
				return fmt.Errorf("got %s, want 200", resp.Status)
			}
			return err
		},
	}

	// In a test: chaos.Check(t, lookup)
	r, err := props.Run(lookup, props.Effort(0.05))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Result("service.steady-state").Verdict, "with", len(r.Bugs()), "bugs")
	// Output: held with 0 bugs
}
