package runtime

import "os"

func batonNotify(c chan<- os.Signal, signals []os.Signal) bool {
	host, ok := batonHost().(interface {
		Notify(chan<- os.Signal, []os.Signal)
	})
	if ok {
		host.Notify(c, signals)
	}
	return ok
}
