{
  "apiVersion": "v1",
  "binaryData": {
    "content.gz": "H4sIAAAAAAAA/6xVT2/rNgz/LjzbLl6HDYNPy9qg6GHtkBTdYSgeFJlxtMiiR1FZsiLffZDspHbaLttrc7IkkiF/f6RnWBI3SqD8koGmpiWHTqCEyvg1ZLBB9oYclLD5UlwW30EGTjXoW6URSqDAHjKgxR+oxUP5+zOo1jwOkiCDtXEVlDBH3hiNE60pOIEMGhRVKVFQPoNVC7Q+fq00FeuwwI1hKQxdUIushDin5aGtfdfES5evWtrvs5NOeKF0oYKsiM3fSgy5Yv2jj38w7PHKBi/IM7L4iQ3uM+Bg8YjPDVNo4wrgKQNGT4E13sUh4mbKGRykzeOIPh5tkBdpu0aBp/3TN44b5/zZuMq4+nPGZVQV8gkjMTv3Oy/YxFAfBmp5Txvn+M3OprZMDcoKgz8p0JAzQhxnfgM41RrcCrq49G9KJHihZtZzc41L40zE9/P04gvcqqa1WBDXCbEWdazkOoU8g18Ry4le9q81P3afZjx1nXKOJKnjzU59hNbVuUYWszRaCeZL4r7NIjJR+I3ORqtCdx4qLGllY/sfgCIXe0pfzz/Irj2Iix0KJqJi+GtKq8b4+M1YGy/8rh0elTWVEuPq33CxIlpfkVuaOnQZ/w8746LIc63yJVPT931xnOljsMTlX12LnY20NeikazcJpDPFQTT/flMOQ8bSe8serR9hdo2tpV2Dr270M/gwWlQeXx6WDwrlEPGOWg4WEmxaqyQhc9hTy+ThXUKLKpwM1ox/BsNYXYd4Ycz1Cqtgjatva0fH7ekWdUgS6SvM0aIW4gfkpiOoUaJX023LmJTYX364gzIl5EwWi7GWNTlhsnlrlYuv0XHCEqZb48VHfpLtIYYq45D7J4brdDHkG8jgMr4X6DbppEfs/tfpbPJwP/v6OJ3Nb+/v4kOvbBixcQye3EzvHr7e/jK5mQ7iei/thoJJ8r5QNTr5ya/U5fc/lGoxLHV9fzX/TzUq0nG8DEyj6jOhxq/LpMiRQWKuM9ESQ2TOl4tJo3JxI5UbEhuJHrNFHkqwxoUt7OPvaf9PAAAA//8SOcO8WwkAAA=="
  },
  "immutable": true,
  "kind": "ConfigMap",
  "metadata": {
    "labels": {
      "hco.kubevirt.io/install-strategy": "disk"
    },
    "name": "hco-disk-0b091b5bd0fe7c71e164572e550aecf6d5f5bb6547eaaa1711bb6c35819258ef",
    "namespace": "ours"
  }
}
