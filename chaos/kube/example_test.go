package kube_test

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shakedown/shakedown/chaos/kube"
)

func Example() {
	cluster := kube.NewCluster(kube.Options{})
	defer cluster.Close()
	_, client, err := kube.Connect(cluster)
	if err != nil {
		panic(err)
	}

	cluster.SetPodQuota("default", 0)
	_, err = client.CoreV1().Pods("default").Create(context.Background(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "web"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "web"}}},
	}, metav1.CreateOptions{})
	fmt.Println(err)
	// Output: pods "web" is forbidden: exceeded quota: pod-quota, requested: pods=1, used: pods=0, limited: pods=0
}
