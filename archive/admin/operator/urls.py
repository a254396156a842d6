from django.urls import path

from archive.admin.operator import views

app_name = "operator"
urlpatterns = [
    path("", views.tenants, name="tenants"),
    path("address/", views.change_address, name="address"),
    path("<uuid:id>/", views.tenant, name="tenant"),
    path("<uuid:id>/suspend/", views.suspend, name="suspend"),
    path("<uuid:id>/resume/", views.resume, name="resume"),
    path("<uuid:id>/rename/", views.rename, name="rename"),
    path("<uuid:id>/caps/", views.set_caps, name="caps"),
    path("<uuid:id>/export/", views.export, name="export"),
    path("<uuid:id>/delete/", views.delete, name="delete"),
]
