"""Words that say nothing of a text's subject. The lists are model-written."""

_CHINESE = """
的 地 得 了 着 过 吗 呢 吧 啊 呀 哦 嘛 啦 哈 么 之 所 等 等等 的话 而已 来说 起来 下来 出来
我 你 您 他 她 它 咱 我们 你们 他们 她们 它们 咱们 自己 大家 人家 本人 其 其他 其它 其中
这 那 此 该 这个 那个 这些 那些 这里 那里 这儿 那儿 这样 那样 这么 那么 这种 那种 这家 这是 这次
什么 怎么 怎样 为什么 哪 哪里 谁 多少 每 各 某 有些 一些 一个 一下 一点 一种 一样 一直 一次 几个
一 二 两 三 几 个 些 次 种 点 上 下 中 里 内 外 前 后 时 时候 以后 之后 之前 里面
是 有 在 为 要 会 能 可 可以 可能 应该 就是 还是 也是 都是 只是 只有 还有 算
让 给 把 被 叫 说 去 来 到 用
和 与 及 或 跟 同 以 于 从 向 往 对 比 由 以及 或者 对于 关于 由于 除了 作为 通过 为了
但 而 且 并 因 但是 不过 可是 而且 并且 因为 所以 因此 如果 虽然 然后 于是 另外 而是 只要 即使
就 都 也 还 又 再 才 只 却 已 将 曾 已经 正在 很 太 挺 更 最 较 蛮 真 非常 比较 十分 有点 其实
不 没 没有 不是 不能 不会 不要
"""
_ENGLISH = """
a an the and or but if so as than then because of to in on at by for from with about into over up
out is am are was were be been being do does did have has had will would can could should i me my
we us our you your he him his she her it its they them their this that these those there here what
which who when where how all any some not no very too just also only s t d ll m re ve
don doesn didn isn aren wasn weren hasn haven wouldn couldn shouldn
"""
STOP_WORDS = frozenset((_CHINESE + _ENGLISH).split())
