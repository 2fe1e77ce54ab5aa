package servicebugs

import (
	"context"
	"net/http"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/props"
)

// Its rewrites may be how it attends to what it makes, so they are neither blamed nor passed.
func TestRewritesBesideScheduledWorkAreNotHeld(t *testing.T) {
	t.Parallel()
	e := operatorExperiment("scheduled", countsVisits)
	start := e.Start
	e.Start = func(ctx context.Context, env *chaos.Env) (http.Handler, error) {
		go makeSecretsByTheClock(ctx, env)
		return start(ctx, env)
	}
	result := chaos.Search(t, e, props.Effort(0.1)).Result("service.comes-to-rest")
	if result.Verdict != contract.NotExercised {
		t.Errorf("got %v, want it not exercised", result)
	}
}

func makeSecretsByTheClock(ctx context.Context, env *chaos.Env) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(20 * time.Second):
			secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{GenerateName: "tick-"}}
			_, _ = env.Kube.CoreV1().Secrets("default").Create(ctx, secret, metav1.CreateOptions{}) // the next tick tries again
		}
	}
}
