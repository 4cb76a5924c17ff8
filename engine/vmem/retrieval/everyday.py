"""Invented prompts that call for no memory in any project. The gate compares each real prompt with them."""

import re
from functools import cache

from vmem.text.terms import query_terms


def _prompts(text: str) -> tuple[str, ...]:
    return tuple(prompt for line in text.strip().splitlines() for prompt in line.strip().split(" | "))


SMALL_TALK = _prompts("""
    thank you | thanks a lot | okay | ok great | yes | yep, sure | no | nope | cool | nice work | perfect
    sounds good | fine by me | go ahead | carry on | keep going | proceed | continue please | next | done
    hello | hi there | hey | good morning | bye | sorry, my mistake | never mind | hold on, wait | stop that
    try it again | got it | right, that works | lgtm | hmm | really? | are you sure? | do it
    谢谢你 | 多谢 | 好 | 好的 | 嗯嗯 | 行 | 可以 | 对 | 不对 | 不用了 | 继续吧 | 接着做 | 下一步 | 你好 | 再见
    辛苦了 | 明白了 | 没问题 | 等一下 | 再试一次 | 就这样吧 | 算了 | 你确定吗 | 收到
""")

GENERAL_REQUESTS = _prompts("""
    say that again in fewer words | why did you do it that way? | walk me through your answer step by step
    give me another example | what are the options? | put that in a table | go back to the previous version
    说得再详细一点 | 换一种说法 | 你刚才是什么意思 | 举个例子 | 用列表整理一下
    what is the difference between a process and a thread? | how does garbage collection work in Java?
    explain pointers in C to a beginner | what does the yield keyword do? | what is a pure function?
    when should I use an interface rather than an abstract class? | how does public-key cryptography work?
    what is the difference between let and const? | what does the spread syntax mean in JavaScript?
    why are strings immutable in many languages? | what is two's complement? | explain the CAP theorem briefly
    how do lifetimes work in Rust? | what is a goroutine? | how is UDP different from TCP?
    what are generics good for in TypeScript? | how does DNS resolve a name? | what is a Python decorator?
    what is the space complexity of merge sort? | how does a red-black tree stay balanced?
    进程和协程有什么区别 | 什么是面向对象的多态 | 讲讲动态规划的基本思路 | 深拷贝和浅拷贝的区别是什么
    栈和堆有什么不同 | 虚拟内存是怎么工作的 | 解释一下原型链
    什么是函数柯里化 | 为什么需要字节序 | 编译型语言和解释型语言的区别
    write a function that computes the nth Fibonacci number | implement Dijkstra's algorithm as a demo
    solve the two-sum puzzle
    write a regular expression for a hex colour | show me how to flatten a nested array
    code a simple trie from scratch | translate this snippet from Ruby to Go | shuffle an array in one line
    手写一个冒泡排序 | 写个函数求两个数的最大公约数
    用递归实现汉诺塔 | 实现一个简单的链表 | 写一段代码打印九九乘法表
    fix the indentation of this block | give this variable a clearer name | extract these lines into a helper
    correct the spelling in this comment | replace this switch with a lookup | inline this constant
    put these lines in alphabetical order
    delete the blank lines at the end of the file | simplify this condition
    what does this line do? | open that file and read it | how many files are in this folder?
    把这个变量改个名字 | 给这段代码加上注释 | 把这几行合并成一行
    这段代码是什么意思 | 帮我看看这个文件 | 调整一下缩进
    what does grep -v do? | how do I unpack a tar.gz archive? | how do I see hidden files in the shell?
    how do I change the font size in my editor? | what is the shortcut to comment out a line?
    how do I clear my browser's history? | what does git stash do? | how do I search my shell history?
    how do I take a screenshot on a Mac? | how can I make my terminal prompt colourful?
    Linux 下怎么查找文件 | 编辑器怎么设置深色模式
    怎么查看命令的帮助文档 | vim 怎么复制一整行 | 浏览器怎么恢复刚关掉的标签页
    what is 17 times 23? | tell me a joke
    what is the capital of Australia? | who invented the World Wide Web?
    convert 70 Fahrenheit to Celsius | recommend a good book
    what should I cook tonight? | write a short poem
    讲个笑话 | 今天星期几 | 推荐一部电影 | 这个单词怎么读 | 一英里等于多少公里 | 写一首小诗
""")

EVERYDAY_PROMPTS = SMALL_TALK + GENERAL_REQUESTS

_GOING_ON = re.compile(r"continu|resum|carry on|keep going|继续|接着", re.IGNORECASE)


def is_small_talk(prompt: str) -> bool:
    return len(prompt) < 200 and _small_talk_terms().issuperset(query_terms(prompt))


def is_courtesy(prompt: str) -> bool:
    """Small talk that does not even ask for earlier work to go on."""
    return is_small_talk(prompt) and not _GOING_ON.search(prompt)


@cache
def _small_talk_terms() -> frozenset[str]:
    return frozenset(term for prompt in SMALL_TALK for word in prompt.split() for term in query_terms(word))
