package limitertest

import (
	"slices"
	"strconv"
	"time"

	"github.com/shakedown/shakedown/internal/text/human"
)

const (
	maxClients = 12
	maxCrowd   = 100_000
	firstKey   = "client-1"
	// guestCost is the estimated CPU time of a new key, to the limiter and to its account.
	guestCost = 2 * time.Microsecond
)

// keys is who has used the limiter. Clients come back, and guests ask once.
type keys struct {
	first   *account
	clients []*account // besides the first, in the order that they came
	guests  int
	// turn counts the times that keys have asked. Those of a race share one.
	turn int
}

// A client is when a key has asked, relative to the others.
type client struct {
	key string
	// asked and admitted are its last turns, or 0. guestsBefore had come by the latter.
	asked, admitted, guestsBefore int
}

func (d *driver) accountOf(n int) *account {
	name := "client-" + strconv.Itoa(n)
	if name == firstKey {
		return d.first
	}
	if i := slices.IndexFunc(d.clients, func(a *account) bool { return a.key == name }); i >= 0 {
		return d.clients[i]
	}
	a := d.newAccount(d.config, name)
	d.clients = append(d.clients, a)
	return a
}

func (d *driver) askFor(a *account) {
	d.account = a
	d.ask(request{at: d.now, n: 1, ownClock: true})
	d.account = d.first
}

func (d *driver) crowd(n int) {
	tracing := d.tracing
	if tracing && n > 2 {
		d.run.Note("", "%d new keys ask once each", n)
		d.tracing = false
	}
	for range n {
		d.run.Spend(guestCost)
		d.guests++
		d.askFor(d.newAccount(d.config, "guest-"+strconv.Itoa(d.guests)))
	}
	d.tracing = tracing
}

// arrive notes that these keys are about to ask, in any order.
func (d *driver) arrive(accounts ...*account) {
	d.turn++
	for _, a := range accounts {
		if a.asked == 0 && d.StartsEmpty {
			a.floor.drain(d.now) // its limit may be made only now
		}
		a.asked = d.turn
	}
}

// others counts the keys that may have asked since this one was last admitted.
func (d *driver) others() int {
	n := d.guests - d.guestsBefore
	count := func(a *account) {
		if a != d.account && a.asked > 0 && a.asked >= d.admitted {
			n++
		}
	}
	count(d.first)
	for _, a := range d.clients {
		count(a)
	}
	return n
}

// judgeKey allows for a full table, and counts a check of keys-independent if this key
// is still at its limit after others have asked. It comes before the answer is judged.
func (d *driver) judgeKey(req request) {
	others := d.others()
	if d.MaxKeys > 0 && others >= d.MaxKeys {
		d.forget()
	}
	if others > 0 && d.everAdmitted && !d.partial && !req.admitted && !d.ceiling.permits(d.now, 1) {
		d.run.Pass(keysIndependent)
	}
	if req.admitted {
		d.admitted, d.guestsBefore = d.turn, d.guests
	}
}

// forget allows for this key's limit having been dropped and made anew.
func (d *driver) forget() {
	d.ceiling.fill(d.now)
	if d.StartsEmpty {
		d.floor.drain(d.now)
	}
	if d.account == d.first {
		d.askedSinceSleep = 0
	}
}

// blameKeys replays this key's requests alone on a second limiter. If that one gives the
// other answer to last, which was wrong, then other keys were the cause.
func (d *driver) blameKeys(last request, message string) bool {
	if d.ops.AllowKey == nil || d.partial || d.blamed != nil || d.turn == len(d.requests)+1 {
		return false
	}
	answers := d.replay(append(slices.Clone(d.requests), last))
	if answers == nil || answers[len(answers)-1] == last.admitted {
		return false
	}
	d.run.Fail(keysIndependent, "a replay of this key alone was answered rightly, but among the others, at %s, it %s",
		human.Duration(last.at), message)
	d.blamed = keysIndependent // which spares a replay for each of a crowd
	return true
}
