package search

import (
	"maps"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
)

func TestSettingsAreThePlainFieldsThatAreSet(t *testing.T) {
	type cache struct {
		contract.Target
		Name          string
		New           func()
		TTL           time.Duration
		Keyed, Strict bool
		hidden        int
	}
	got := settingsOf(cache{Name: "lru", New: func() {}, TTL: time.Minute, Keyed: true, hidden: 1}, &play.Plan{})
	if want := map[string]string{"TTL": "1m0s", "Keyed": "true"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
