package bugs

import (
	"slices"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract/queuetest"
)

// A line is a work queue that is correct but for its flaw.
type line struct {
	flaw    lineFlaw
	backoff time.Duration

	mu      sync.Mutex
	changed sync.Cond
	ready   []string
	dirty   map[string]int // adds that no Get has answered
	held    map[string]bool
	retries map[string]int
	timers  map[string]*time.Timer
	closed  bool
}

func newLine(backoff time.Duration, flaw lineFlaw) queuetest.Ops {
	l := &line{
		flaw: flaw, backoff: backoff,
		dirty: map[string]int{}, held: map[string]bool{}, retries: map[string]int{}, timers: map[string]*time.Timer{},
	}
	l.changed.L = &l.mu
	if flaw == lineLeaksMonitor {
		stop := make(chan struct{})
		go func() { <-stop }()
	}
	return queuetest.Ops{
		Add: l.add, Get: l.get, Done: l.done, Len: l.length,
		AddAfter: l.addAfter, AddRateLimited: l.retry, Forget: l.forget,
		ShutDown: l.shutDown, ShutDownWithDrain: l.drain,
	}
}

func (l *line) add(item string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.flaw == lineAddWaits && l.held[item] {
		l.changed.Wait()
	}
	if l.closed || l.flaw == lineForgetsDirty && l.held[item] {
		return
	}
	l.dirty[item]++
	if l.flaw != lineDoesNotFold {
		l.dirty[item] = 1
	}
	if !slices.Contains(l.ready, item) && (!l.held[item] || l.flaw == lineIgnoresHolder) {
		l.ready = append(l.ready, item)
		l.changed.Broadcast()
	}
}

func (l *line) get() (item string, shutDown bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.ready) == 0 && !l.closed {
		l.changed.Wait()
		if l.flaw == lineWaitsOnce {
			break
		}
	}
	if len(l.ready) == 0 && l.flaw != linePopsNothing || l.closed && l.flaw == lineAbandonsBacklog {
		return "", true
	}
	item, l.ready = l.ready[0], l.ready[1:]
	if l.flaw != lineStaysDirty {
		l.dirty[item]--
	}
	l.gap(lineMarksLate)
	l.held[item] = true
	return item, false
}

// gap lets go of the lock for a moment, if that is the flaw.
func (l *line) gap(flaw lineFlaw) {
	if l.flaw == flaw {
		l.mu.Unlock()
		defer l.mu.Lock()
	}
}

func (l *line) done(item string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	again := l.dirty[item] > 0
	l.gap(lineChecksThenMarks)
	delete(l.held, item)
	if again {
		l.ready = append(l.ready, item)
	}
	if again && l.flaw != lineRequeuesSilently || !again && l.flaw != lineDrainsSilently {
		l.changed.Broadcast()
	}
}

func (l *line) length() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.flaw == lineCountsHeld {
		return len(l.ready) + len(l.held)
	}
	return len(l.ready)
}

func (l *line) addAfter(item string, delay time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.flaw == lineTruncatesDelay {
		delay = delay.Truncate(time.Millisecond)
	}
	if last := l.timers[item]; last != nil && l.flaw == lineKeepsLastDelay {
		last.Stop()
	}
	l.timers[item] = time.AfterFunc(delay, func() { l.add(item) })
}

func (l *line) retry(item string) {
	l.mu.Lock()
	delay := l.backoff << l.retries[item]
	l.retries[item]++
	l.mu.Unlock()
	l.addAfter(item, delay)
}

func (l *line) forget(item string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.flaw != lineNeverForgets {
		delete(l.retries, item)
	}
}

func (l *line) shutDown() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	if l.flaw == lineLocksTwice {
		l.length()
	}
	for l.flaw == lineSpinsOnShutDown && l.closed {
		l.gap(lineSpinsOnShutDown)
	}
	if l.flaw == lineWakesOne {
		l.changed.Signal()
		return
	}
	l.changed.Broadcast()
}

func (l *line) drain() {
	l.shutDown()
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.held) > 0 {
		l.changed.Wait()
		if l.flaw == lineDrainsEarly {
			return
		}
	}
}
