package fleet

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
)

func TestKeysBeyondASecretsSizeAreLeftOut(t *testing.T) {
	const count, keySize = 2000, 724 // RSA with 4096 bits.
	var users []*unstructured.Unstructured
	for i := range count {
		user := kinds.User.Object("", fmt.Sprint("user-", i))
		user.Object["spec"] = jsontree.Object{"sshKeys": []any{jsontree.Object{"key": strings.Repeat("k", keySize)}}}
		users = append(users, user)
	}
	if _, omitted := sshKeys(users[:1000]); omitted != 0 {
		t.Errorf("%d of 1000 keys are left out", omitted)
	}
	if _, omitted := sshKeys(users); (count-omitted)*keySize > corev1.MaxSecretSize || count-omitted < 1300 {
		t.Errorf("%d keys are kept", count-omitted)
	}
}
