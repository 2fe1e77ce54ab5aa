package runtime

// A batonQueue is like a gQueue, with a link of its own. A goroutine queues itself before it
// parks, and if Go preempts it in between, Go's own queues overwrite its schedlink.
type batonQueue struct {
	head, tail guintptr
	size       int32
}

func (q *batonQueue) empty() bool { return q.head == 0 }

func (q *batonQueue) pushBack(gp *g) {
	gp.batonLink = 0
	q.pushBackAll(batonQueue{gp.guintptr(), gp.guintptr(), 1})
}

func (q *batonQueue) pushBackAll(more batonQueue) {
	if more.empty() {
		return
	}
	if q.empty() {
		q.head = more.head
	} else {
		q.tail.ptr().batonLink = more.head
	}
	q.tail, q.size = more.tail, q.size+more.size
}

func (q *batonQueue) pop() *g {
	gp := q.head.ptr()
	if gp != nil {
		q.head, q.size = gp.batonLink, q.size-1
	}
	return gp
}
