"""The fixed words of the run page. They are written in English, and looked up for Chinese."""

from typing import Any

_CHINESE = {
    "Run": "运行",
    "success": "成功",
    "partial": "部分完成",
    "failed": "失败",
    "waiting": "等待答复",
    "stopped": "已中断",
    "running": "运行中",
    "queued": "排队中",
    "cancelled": "已取消",
    "Status": "状态",
    "The whole task": "完整任务",
    "Result": "结果",
    "Open issues": "未解决的问题",
    "Steps": "步骤",
    "Time": "用时",
    "Model calls": "模型调用",
    "Cost": "费用",
    "unknown": "未知",
    "Waiting for a person": "等待人工答复",
    "To answer:": "答复方法：",
    "To carry on:": "继续运行：",
    "There is no result.": "没有结果。",
    "There is no result yet.": "尚无结果。",
    "What happened": "运行过程",
    "{count} steps": "{count} 个步骤",
    "{count} more": "另外 {count} 项",
    "{count} more steps are left out, successful ones first.": (
        "另有 {count} 个步骤未显示，优先省略成功的步骤。"
    ),
    "{count} found: {query}": "找到 {count} 段：{query}",
    "Input": "输入",
    "Output": "输出",
    "Withheld by a guard": "已被防护规则隐去",
    "{tokens_in} tokens in, {tokens_out} out": "输入 {tokens_in} 个 token，输出 {tokens_out} 个",
    "Request {number}": "第 {number} 次请求",
    "Reply": "回复",
    "Options": "请求参数",
    "More requests are in the run's JSON.": "其余请求见此次运行的 JSON。",
    "Drafts": "草稿",
    "Draft {number}": "第 {number} 稿",
    "approved": "通过",
    "not approved": "未通过",
    "score {score}": "{score} 分",
    "Votes": "投票",
    "Answer": "答案",
    "Ballots": "票数",
    "Voters": "投票者",
    "(abstained)": "（弃权）",
    "Spending": "用量",
    "Member": "成员",
    "Calls": "调用",
    "Tokens in": "输入 token",
    "Tokens out": "输出 token",
    "The whole run": "合计",
    "Graph": "流程图",
    "Show the drawing": "显示流程图",
    "The graph": "流程图",
}


class Words:
    def __init__(self, language: str) -> None:
        self.language = "zh" if language == "zh" else "en"

    def __call__(self, english: str, **values: Any) -> str:
        text = _CHINESE.get(english, english) if self.language == "zh" else english
        return text.format(**values) if values else text
